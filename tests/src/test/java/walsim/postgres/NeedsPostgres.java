package walsim.postgres;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.condition.EnabledIf;

/** Skips tests on a machine without PostgreSQL 15, unless WALSIM_REQUIRE_POSTGRES is set. */
@Retention(RetentionPolicy.RUNTIME)
@EnabledIf(
    value = "walsim.postgres.PostgresInstallation#isExpected",
    disabledReason = PostgresInstallation.MISSING)
public @interface NeedsPostgres {}
