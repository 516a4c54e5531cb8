package walsim.cluster.backup;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import walsim.wal.ForkNumber;
import walsim.wal.RelFileLocator;
import walsim.wal.WalLayout;

/**
 * The meaning of a relation file's path, such as {@code base/5/16384_vm.1}.
 *
 * @param forkPath the path of the fork's first file
 * @param firstBlock the number of the file's first page in its fork
 */
public record RelationFileName(
    RelFileLocator locator, ForkNumber fork, String forkPath, int firstBlock) {
  private static final Pattern PATH =
      Pattern.compile(
          "((?:global|(?:base|pg_tblspc/(\\d{1,10})/[^/]+)/(\\d{1,10}))/(\\d{1,10})(_fsm|_vm|_init)?)"
              + "(?:\\.(\\d{1,4}))?");

  /** Returns null for any other file, including that of a temporary relation. */
  public static @Nullable RelationFileName parse(String path) {
    Matcher name = PATH.matcher(path);
    if (!name.matches()) {
      return null;
    }
    String database = name.group(3);
    int tablespace =
        database == null
            ? RelFileLocator.GLOBAL_TABLESPACE
            : parseNumber(name.group(2), RelFileLocator.DEFAULT_TABLESPACE);
    ForkNumber fork =
        switch (Objects.requireNonNullElse(name.group(5), "")) {
          case "_fsm" -> ForkNumber.FSM;
          case "_vm" -> ForkNumber.VM;
          case "_init" -> ForkNumber.INIT;
          default -> ForkNumber.MAIN;
        };
    return new RelationFileName(
        new RelFileLocator(tablespace, parseNumber(database, 0), parseNumber(name.group(4), 0)),
        fork,
        name.group(1),
        parseNumber(name.group(6), 0) * WalLayout.PAGES_PER_RELATION_FILE);
  }

  private static int parseNumber(@Nullable String digits, int defaultValue) {
    return digits == null ? defaultValue : (int) Long.parseLong(digits);
  }
}
