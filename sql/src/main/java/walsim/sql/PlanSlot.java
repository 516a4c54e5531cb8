package walsim.sql;

import org.jspecify.annotations.Nullable;

/**
 * Holds the latest plan of a statement, which sessions and simulations share. It is no part of the
 * statement's value: all slots are equal.
 */
public final class PlanSlot {
  /** An immutable plan. Its user checks that it fits the current catalog. */
  public interface Plan {}

  private volatile @Nullable Plan plan;

  public @Nullable Plan getPlan() {
    return plan;
  }

  public void setPlan(Plan latest) {
    plan = latest;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PlanSlot;
  }

  @Override
  public int hashCode() {
    return 0;
  }

  @Override
  public String toString() {
    return "PlanSlot";
  }
}
