package walsim.check.node;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.check.CommittedDataReader;
import walsim.engine.Engine;
import walsim.engine.catalog.Subscription;
import walsim.engine.catalog.Table;
import walsim.wal.ByteWriter;
import walsim.wal.Bytes;

/**
 * A published or subscribed table. Only a stopped node reports {@code rows} and {@code checksum},
 * of a key-value table, with which the tables of two nodes can be compared.
 *
 * @param state null on a publisher
 */
public record TableStatus(
    String name,
    @JsonInclude(NON_NULL) @Nullable Long rows,
    @JsonInclude(NON_NULL) @Nullable String checksum,
    @JsonInclude(NON_NULL) @Nullable SyncState state) {
  /** The state of a table's initial synchronization (srsubstate). */
  public enum SyncState {
    INITIALIZED("initialized"),
    COPYING("copying"),
    COPIED("copied"),
    SYNCHRONIZED("synchronized"),
    READY("ready");

    private final String label;

    SyncState(String label) {
      this.label = label;
    }

    static SyncState of(Subscription.TableState state) {
      return switch (state) {
        case INITIALIZED -> INITIALIZED;
        case COPYING -> COPYING;
        case COPIED -> COPIED;
        case SYNCHRONIZED -> SYNCHRONIZED;
        case READY -> READY;
      };
    }

    @JsonValue
    public String label() {
      return label;
    }
  }

  static TableStatus of(Engine engine, Table table, @Nullable SyncState state, boolean running) {
    if (running || !table.isKeyValue()) {
      return new TableStatus(table.name(), null, null, state);
    }
    Map<Long, Long> rows = CommittedDataReader.readRows(engine, table);
    var contents = new ByteWriter();
    rows.forEach((id, value) -> contents.writeInt64(id).writeInt64(value));
    String checksum =
        HexFormat.of().toHexDigits(Bytes.computeCrc(contents.array(), 0, contents.length()));
    return new TableStatus(table.name(), (long) rows.size(), checksum, state);
  }
}
