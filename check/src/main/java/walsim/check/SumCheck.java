package walsim.check;

import walsim.check.workload.TransferWorkload;
import walsim.engine.scan.KeyRange;
import walsim.engine.scan.Row;

/**
 * Checks that the sum of the account balances is constant. The check does not use the client log,
 * so it also detects an error in that log.
 */
final class SumCheck {
  private SumCheck() {}

  static void checkSum(ScanResult scan, Violations violations) {
    // A snapshot from before the table's creation sees no account.
    if (scan.table().name().equals(TransferWorkload.TABLE)
        && scan.range().equals(KeyRange.ALL)
        && !scan.rows().isEmpty()) {
      long sum = scan.rows().stream().mapToLong(Row::value).sum();
      if (sum != TransferWorkload.ACCOUNT_COUNT * TransferWorkload.INITIAL_BALANCE) {
        violations.add(
            "transfers-keep-sum",
            scan
                + " sums to "
                + sum
                + " instead of "
                + TransferWorkload.ACCOUNT_COUNT * TransferWorkload.INITIAL_BALANCE);
      }
    }
  }
}
