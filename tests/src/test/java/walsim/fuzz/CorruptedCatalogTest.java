package walsim.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.wal.Bytes;
import walsim.wal.InputException;

class CorruptedCatalogTest {
  private static final int PG_DATABASE = 1262;

  /** In a row of pg_database, the encoding follows the name and the owner. */
  private static final int ENCODING_OFFSET_FROM_NAME = 64 + Integer.BYTES;

  @Test
  void invalidDatabaseEncodingIsAnInputError(@TempDir Path scratch) {
    try (var catalog = new CatalogInputs(scratch)) {
      byte[] page = catalog.pinFirstPage(PG_DATABASE);
      Pattern.compile("postgres\0")
          .matcher(new String(page, ISO_8859_1))
          .results()
          .forEach(name -> Bytes.putInt32(page, name.start() + ENCODING_OFFSET_FROM_NAME, 999));

      assertThatThrownBy(catalog.openDatabase()::getEncoding)
          .isInstanceOf(InputException.class)
          .hasMessageContaining("the database encoding 999 is invalid");
    }
  }
}
