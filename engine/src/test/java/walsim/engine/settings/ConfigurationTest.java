package walsim.engine.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.engine.error.ServerLog;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.live.OverlayDisk;
import walsim.wal.InputException;

class ConfigurationTest {
  private static final List<Setting> SETTINGS = List.of(Setting.values());
  private static final List<String> FRAGMENTS =
      List.of(
          "'",
          "\"",
          "\\",
          "=",
          "#",
          ",",
          " ",
          "\n",
          "-",
          "+",
          ".",
          ":",
          "<",
          ">",
          "(",
          ")",
          "*",
          "0",
          "1",
          "19",
          "99999999999999999999",
          "ms",
          "GB",
          "on",
          "UTC",
          "public",
          "iso",
          "any",
          "é");

  private final Disk disk = new OverlayDisk(null);

  private Configuration loadConfiguration() {
    return Configuration.load(Settings.DEFAULTS, disk, "node");
  }

  private void writeFile(String text) {
    disk.replace(Configuration.FILE_NAME, text.getBytes(UTF_8));
  }

  @Test
  void invalidLinePreventsAStartAndMakesAReloadChangeNothing() {
    Configuration configuration = loadConfiguration();
    var messages = new ArrayList<String>();
    var log = new ServerLog();
    log.setSink(message -> messages.add(message.message()));
    writeFile("# comment\nlock_timeout = '5s'\nfsync = 'perhaps'\n");

    configuration.reload(log);

    assertThat(configuration.getSettings().get(Setting.LOCK_TIMEOUT)).isZero();
    assertThat(messages.getLast()).endsWith("contains errors; no changes were applied");
    assertThatThrownBy(this::loadConfiguration)
        .isInstanceOf(InputException.class)
        .hasMessageStartingWith("node/postgresql.auto.conf, line 3: invalid value for fsync");
  }

  @ParameterizedTest
  @CsvSource({
    "client_encoding, LATIN1",
    "DateStyle, German",
    "IntervalStyle, iso_8601",
    "extra_float_digits, 0",
    "search_path, other",
    "standard_conforming_strings, off",
    "bytea_output, escape",
    "default_transaction_isolation, serializable"
  })
  void valueThatOnlyPostgresHonoursIsUnsupported(String name, String value) {
    var settings = new SessionSettings(loadConfiguration(), () -> false);

    assertThatThrownBy(() -> settings.setInitial(name, value))
        .isInstanceOfSatisfying(
            SqlException.class,
            error -> assertThat(error.state()).isEqualTo(SqlState.FEATURE_NOT_SUPPORTED));
  }

  @Test
  void randomValueIsRefusedOrIsReadBackAtTheNextStart() {
    var random = new Random(Long.getLong("walsim.seed", 1));
    int storedCount = 0;
    for (int index = Integer.getInteger("walsim.cases", 3000); index > 0; index--) {
      Setting setting = SETTINGS.get(random.nextInt(SETTINGS.size()));
      String text = generateText(random);
      writeFile("");
      try {
        loadConfiguration().store(setting.label(), text);
      } catch (SqlException _) {
        continue;
      }
      storedCount++;
      assertThat(loadConfiguration().getSettings().getValue(setting))
          .as("%s = %s", setting.label(), text)
          .isEqualTo(setting.parse(text));
    }
    assertThat(storedCount).isPositive();
  }

  @Test
  void randomFileIsLoadedOrRefusedWithItsLine() {
    var random = new Random(Long.getLong("walsim.seed", 1));
    for (int index = Integer.getInteger("walsim.cases", 3000); index > 0; index--) {
      Setting setting = SETTINGS.get(random.nextInt(SETTINGS.size()));
      writeFile(setting.label() + (random.nextBoolean() ? " = " : "") + generateText(random));
      try {
        loadConfiguration();
      } catch (InputException error) {
        assertThat(error).hasMessageStartingWith("node/postgresql.auto.conf, line ");
      }
    }
  }

  private static String generateText(Random random) {
    var text = new StringBuilder();
    for (int count = random.nextInt(5); count > 0; count--) {
      text.append(FRAGMENTS.get(random.nextInt(FRAGMENTS.size())));
    }
    return text.toString();
  }
}
