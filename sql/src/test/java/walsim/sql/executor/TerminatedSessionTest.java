package walsim.sql.executor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import walsim.engine.Session;
import walsim.engine.error.ServerMessage;

class TerminatedSessionTest extends ExecutorFixture {
  @Test
  void commitYieldsTheFatalErrorWithoutAWarning() {
    Session session = openSession();
    executor = createExecutor(session);
    var notices = new ArrayList<ServerMessage>();
    session.backend().setNoticeListener(notices::add);
    executeSql("begin");

    session.terminate();

    assertThatThrownBy(() -> executeSql("commit")).hasMessageStartingWith("terminating connection");
    assertThat(notices).isEmpty();
  }
}
