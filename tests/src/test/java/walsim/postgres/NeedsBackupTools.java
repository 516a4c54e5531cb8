package walsim.postgres;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.condition.EnabledIf;

/** Like {@link NeedsPostgres}, for tests that also run pgBackRest and Barman. */
@Retention(RetentionPolicy.RUNTIME)
@EnabledIf(
    value = "walsim.postgres.PostgresInstallation#areBackupToolsExpected",
    disabledReason = "PostgreSQL 15, pgbackrest or barman is not installed")
@interface NeedsBackupTools {}
