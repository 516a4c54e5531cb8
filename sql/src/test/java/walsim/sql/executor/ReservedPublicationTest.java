package walsim.sql.executor;

import org.junit.jupiter.api.Test;

class ReservedPublicationTest extends ExecutorFixture {
  @Test
  void clientCanChangeOnlyOtherPublications() {
    executeSql("create publication workload for table t");
    openSession().engine().catalog().reservePublication("workload");

    assertSqlError("drop publication if exists workload", "42501", "owner of publication workload");
    assertSqlError("alter publication workload drop table t", "42501", "must be owner");
    assertSqlError("create publication workload", "42501", "must be owner");
    executeSql("create publication other for table t");
  }
}
