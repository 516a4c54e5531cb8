package walsim.check.workload;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import walsim.check.node.TestNode;
import walsim.engine.Isolation;
import walsim.engine.Transaction;
import walsim.engine.xact.CommitLog;
import walsim.primary.WriteStatements;
import walsim.wal.record.PrepareRecord;

class WorkloadRunnerTest {
  private static void prepareAsExternalClient(TestNode node, String gid) {
    WriteStatements statements = node.connect();
    statements.session().begin(Isolation.READ_COMMITTED);
    statements.session().execute(Transaction::getOrAssignXid);
    statements.prepare(gid);
  }

  @Test
  void coordinatorFinishesOnlyTransactionsThatWorkloadPrepared() {
    try (TestNode node = TestNode.startPrimary("max_prepared_transactions=3")) {
      prepareAsExternalClient(node, "payment-17");
      prepareAsExternalClient(node, "tx-1");
      var client =
          new Client(
              node.primary(), node.engine().connect("client"), node.getClientLog(), new Random(1));
      client.begin();
      client.createTable("t");
      int workloadXid = client.prepare().xid();
      CommitLog commitLog = node.engine().commitLog();
      var runner = new WorkloadRunner(node.primary(), node.getClientLog(), false);

      runner.startCoordinator(node.engine().preparedTransactions().list(), 0);
      node.waitUntil(() -> commitLog.isFinished(workloadXid));
      runner.stop();

      assertThat(node.engine().preparedTransactions().list())
          .map(PrepareRecord::gid)
          .containsExactlyInAnyOrder("payment-17", "tx-1");
    }
  }
}
