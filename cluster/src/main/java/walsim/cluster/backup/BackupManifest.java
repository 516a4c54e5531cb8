package walsim.cluster.backup;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The files that a backup tool recorded.
 *
 * @param files the entries by their paths in the data directory
 * @param hasChecksums whether each file has a checksum, here or in its stored form
 * @param isEnforced whether the tool's restore fails on any file that differs from its entry
 */
public record BackupManifest(Map<String, Entry> files, boolean hasChecksums, boolean isEnforced) {
  /**
   * One file.
   *
   * @param algorithm null if the file has no checksum, or if each read of it verifies one
   * @param checksum in lower-case hexadecimal; empty without an algorithm
   */
  public record Entry(long size, @Nullable ChecksumAlgorithm algorithm, String checksum) {}
}
