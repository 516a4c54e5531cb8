package walsim.sim;

import walsim.engine.ControlFile;
import walsim.engine.page.Page;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.ForwardingReadOnlyDisk;
import walsim.wal.Lsn;
import walsim.wal.WalRecord;

/**
 * Checks that a standby changes a relation file only for WAL that precedes its minimum recovery
 * point. After a crash it could otherwise accept queries on files that are ahead of its replay.
 *
 * <p>The violation is reported after the last step, so that a query that it harms is reported
 * first.
 */
final class MinRecoveryPointCheck {
  static final String NAME = "min-recovery-point-covers-files";

  private static final String RELATION_DIRECTORY = "base/";

  private final SimulationContext context;
  private final String nodeName;

  /** The end of the record whose replay began last. */
  private long recordEndLsn;

  MinRecoveryPointCheck(SimulationContext context, String nodeName) {
    this.context = context;
    this.nodeName = nodeName;
  }

  /** Returns a view of {@code disk} that checks each change. It adds no scheduling point. */
  Disk createCheckedDisk(Disk disk) {
    return new CheckedDisk(disk);
  }

  void onRecordStart(WalRecord record) {
    recordEndLsn = record.endLsn();
  }

  private final class CheckedDisk extends ForwardingReadOnlyDisk implements Disk {
    private final Disk disk;

    CheckedDisk(Disk disk) {
      super(disk);
      this.disk = disk;
    }

    @Override
    public void write(String path, long position, byte[] source) {
      if (path.startsWith(RELATION_DIRECTORY)) {
        context.runInspection(() -> checkChange("writes a page of", path, new Page(source).lsn()));
      }
      disk.write(path, position, source);
    }

    @Override
    public void resize(String path, long size) {
      checkRemoval("truncates", path, size);
      disk.resize(path, size);
    }

    @Override
    public void delete(String path) {
      checkRemoval("deletes", path, -1);
      disk.delete(path);
    }

    private void checkRemoval(String verb, String path, long newSize) {
      context.runInspection(() -> {
        if (path.startsWith(RELATION_DIRECTORY) && newSize < disk.size(path)) {
          checkChange(verb, path, recordEndLsn);
        }
      });
    }

    private void checkChange(String verb, String path, long lsn) {
      ControlFile control = ControlFile.read(disk, nodeName);
      if (control.isStandby() && lsn > control.minRecoveryLsn()) {
        context
            .finalViolations()
            .add(
                NAME,
                "%s %s %s for WAL up to %s, but its minimum recovery point is %s"
                    .formatted(
                        nodeName,
                        verb,
                        path,
                        Lsn.format(lsn),
                        Lsn.format(control.minRecoveryLsn())));
      }
    }

    @Override
    public void replace(String path, byte[] contents) {
      disk.replace(path, contents);
    }

    @Override
    public void force() {
      disk.force();
    }
  }
}
