package walsim.analysis.dump;

import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.IdentityHashMap;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.json.JsonFactory;
import walsim.analysis.names.RelationName;
import walsim.server.output.Json;
import walsim.wal.BlockRef;
import walsim.wal.ByteTextBuilder;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.WalEnd;
import walsim.wal.WalRecord;

/** Lists WAL records as JSON, one object on each line. */
public final class JsonListingWriter implements RecordFilter.Visitor {
  private final JsonGenerator json;
  private final ValueFormatter values;
  private final ByteTextBuilder description = new ByteTextBuilder();

  /** JSON strings with their quotes. */
  private final IdentityHashMap<RelationName, String> encodedNames = new IdentityHashMap<>();

  private JsonListingWriter(JsonGenerator json, ValueFormatter values) {
    this.json = json;
    this.values = values;
  }

  /** Returns where and why the listing stopped. */
  public static WalEnd writeJson(
      ReadableWal wal, RecordFilter filter, ValueFormatter values, OutputStream out) {
    JsonFactory factory =
        JsonFactory.builder()
            .rootValueSeparator("")
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .build();
    try (JsonGenerator json = factory.createGenerator(ObjectWriteContext.empty(), out)) {
      return filter.scan(wal, new JsonListingWriter(json, values));
    } catch (JacksonIOException e) {
      throw new UncheckedIOException(e.getCause());
    }
  }

  @Override
  public void visitSelected(WalRecord record) {
    description.truncate(0);
    RecordDescriptions.describeRecord(record, values, description);
    try {
      writeObject(record);
    } catch (JacksonIOException e) {
      // The scan would report a Jackson exception as an internal error.
      throw new UncheckedIOException(e.getCause());
    }
  }

  @Override
  public void onIdle() {
    json.flush();
  }

  private void writeObject(WalRecord record) {
    json.writeStartObject();
    json.writeStringProperty("lsn", Lsn.format(record.lsn()));
    json.writeStringProperty("rmgr", record.kind().rmgrName());
    json.writeStringProperty("type", record.kind().name());
    json.writeNumberProperty("xid", Integer.toUnsignedLong(record.xid()));
    json.writeNumberProperty("length", record.length());
    json.writeStringProperty("description", description.toString().strip());
    json.writeArrayPropertyStart("blocks");
    for (BlockRef block : record.listBlocks()) {
      json.writeStartObject();
      json.writeStringProperty("relation", block.locator().toString());
      RelationName name = values.findFileName(block.locator());
      if (name != null) {
        json.writeName("name");
        json.writeRawValue(encodedNames.computeIfAbsent(name, key -> Json.format(key.toString())));
      }
      json.writeStringProperty("fork", block.fork().label());
      json.writeNumberProperty("block", Integer.toUnsignedLong(block.blockNumber()));
      json.writeBooleanProperty("image", block.hasImage());
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeEndObject();
    json.writeRaw('\n');
  }
}
