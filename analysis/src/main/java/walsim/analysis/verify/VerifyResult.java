package walsim.analysis.verify;

import java.util.List;

/**
 * The result of {@code walsim verify}.
 *
 * @param ok whether every backup in {@code backups} was checked and restores
 * @param backups oldest first
 * @param skipped each backup that the WAL or the target does not apply to, with the reason
 */
public record VerifyResult(boolean ok, List<BackupResult> backups, List<String> skipped) {
  static VerifyResult of(List<BackupResult> backups, List<String> skipped) {
    return new VerifyResult(backups.stream().allMatch(BackupResult::ok), backups, skipped);
  }

  public long countBackups(BackupResult.Verdict verdict) {
    return backups.stream().filter(backup -> backup.verdict() == verdict).count();
  }
}
