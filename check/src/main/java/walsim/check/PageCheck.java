package walsim.check;

import walsim.engine.Engine;
import walsim.engine.buffer.RelationFork;
import walsim.engine.catalog.Catalog;
import walsim.engine.page.Page;
import walsim.engine.page.PageEdits;
import walsim.engine.page.SequenceTuple;
import walsim.wal.ForkNumber;
import walsim.wal.RelFileLocator;

/**
 * Checks that a standby's masked pages equal its primary's at the same LSN. Neither node may modify
 * a page during the check. It omits sequences, whose records are ahead of a primary's page.
 */
public final class PageCheck {
  private PageCheck() {}

  public static void comparePages(
      Engine primary, Engine standby, String standbyName, Violations violations) {
    for (RelationFork primaryFork : primary.bufferPool().listChangedForks()) {
      // After a crash, a primary can have cleared a bit for a change whose record is lost.
      if (primaryFork.forkNumber() == ForkNumber.VM) {
        continue;
      }
      RelationFork standbyFork =
          standby.bufferPool().getFork(primaryFork.locator(), primaryFork.forkNumber());
      for (int block = 0; block < primary.bufferPool().getBlockCount(primaryFork); block++) {
        Page original = primary.bufferPool().copyPage(primaryFork, block);
        Page copy =
            block < standby.bufferPool().getBlockCount(standbyFork)
                ? standby.bufferPool().copyPage(standbyFork, block)
                : new Page();
        int mismatchOffset = PageEdits.findMaskedMismatch(original, copy, block);
        // Either node may remove the pages of a dropped table first: a primary waits for a
        // synchronous standby before it removes them, and does not flush an abort record.
        if (mismatchOffset >= 0
            && !SequenceTuple.isSequencePage(original)
            && (!(original.isNew() || copy.isNew()) || isInUse(primary, primaryFork.locator()))) {
          violations.add(
              "pages-match-primary",
              "block "
                  + block
                  + " of "
                  + primaryFork.getFilePath(block)
                  + " on "
                  + standbyName
                  + " differs from the primary's at byte "
                  + mismatchOffset);
        }
      }
    }
  }

  private static boolean isInUse(Engine engine, RelFileLocator file) {
    return file.equals(Catalog.LOCATOR)
        || CommittedDataReader.readCatalog(engine).tables().values().stream()
            .anyMatch(table -> table.listLocators().contains(file));
  }
}
