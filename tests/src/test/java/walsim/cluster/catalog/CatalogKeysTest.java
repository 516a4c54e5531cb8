package walsim.cluster.catalog;

import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.util.List;
import org.junit.jupiter.api.Test;
import walsim.engine.page.IndexTuple;
import walsim.engine.page.Page;
import walsim.engine.scan.IndexRange;

class CatalogKeysTest {
  @Test
  void tuplePastItsPageThrowsTheExceptionThatScansReportAsCorruption() {
    var tuple = new IndexTuple(new byte[Page.SIZE], Page.SIZE + 8);

    for (IndexRange range :
        List.of(CatalogKeys.createOidRange(1), CatalogKeys.createNameRange(new byte[] {'t'}))) {
      assertThatIndexOutOfBoundsException().isThrownBy(() -> range.start().sortsAfter(tuple));
    }
  }
}
