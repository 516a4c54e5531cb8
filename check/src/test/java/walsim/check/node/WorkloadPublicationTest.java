package walsim.check.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import walsim.check.workload.Workload;
import walsim.check.workload.WorkloadRunner;
import walsim.logical.publish.PublicationCommands;
import walsim.primary.WriteStatements;

class WorkloadPublicationTest {
  @Test
  void workloadReservesItsPublication() {
    try (TestNode node = TestNode.startPrimary(new NodeOptions(Workload.TRANSFERS, 1, 0))) {
      assertThat(node.engine().catalog().findReservedPublication())
          .contains(WorkloadRunner.PUBLICATION);
    }
  }

  /** A subscriber would otherwise create these tables with the workload's columns. */
  @Test
  void statusOmitsTheTablesOfAClientsPublicationWithThatName() {
    try (TestNode node = TestNode.startPrimary()) {
      WriteStatements sql = node.connect();
      sql.createTable("t");
      sql.session()
          .execute(transaction ->
              new PublicationCommands(node.primary(), transaction)
                  .create(WorkloadRunner.PUBLICATION, true, List.of()));

      node.waitUntil(() -> node.getStatus().findTables().isPresent());

      assertThat(node.getStatus().findTables()).contains(List.of());
    }
  }
}
