package walsim.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that reads or changes settings. */
public sealed interface SettingCommand extends Sql.Utility {
  /** {@code value} is null for DEFAULT. */
  record Assignment(String name, @Nullable String value) {}

  /** SET, in any of its forms. */
  record Assign(List<Assignment> assignments, boolean isLocal) implements SettingCommand {}

  /** {@code name} is null for ALL. */
  record Reset(@Nullable String name) implements SettingCommand {}

  /** {@code name} is null for ALL. */
  record Show(@Nullable String name) implements SettingCommand {}

  /** {@code assignment} is null for RESET ALL. */
  record AlterSystem(@Nullable Assignment assignment) implements SettingCommand {}
}
