package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VersionBehaviourTest {
  @ParameterizedTest
  @CsvSource({
    "15.8, true",
    "15.12 (Debian 15.12-0+deb12u2), true",
    "15.13, false",
    "14.17, true",
    "17rc1, true",
    "17.5, false",
    "18.0, false",
    "20devel, false"
  })
  void invalidationBugAppliesOnlyBeforeItsFix(String version, boolean applies) {
    PostgresRelease release =
        PostgresRelease.parse("postgres (PostgreSQL) " + version).orElseThrow();

    assertThat(
            VersionBehaviour.listFor(release)
                .contains(VersionBehaviour.INVALIDATIONS_NOT_DISTRIBUTED))
        .isEqualTo(applies);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "postgres 15.8", "postgres (PostgreSQL) x", "(PostgreSQL) 99999999999"})
  void otherOutputHasNoRelease(String output) {
    assertThat(PostgresRelease.parse(output)).isEmpty();
  }
}
