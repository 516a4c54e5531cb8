package walsim.wal;

/**
 * The byte offsets in {@code pg_control} that differ between versions. Each offset starts a
 * sequence of fields whose order is the same in all versions.
 *
 * @param controlVersion the value of {@code pg_control_version}
 * @param recoveryOffset {@code minRecoveryPoint}, up to {@code relseg_size}
 * @param walSizesOffset {@code xlog_blcksz} and {@code xlog_seg_size}
 */
public record ControlFileLayout(
    int controlVersion,
    int recoveryOffset,
    int walSizesOffset,
    int checksumVersionOffset,
    int crcOffset) {}
