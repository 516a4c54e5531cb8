package walsim.bench;

import java.nio.file.Path;
import java.util.List;
import walsim.engine.ControlFile;
import walsim.engine.EndOfRecoveryInfo;
import walsim.engine.Engine;
import walsim.engine.runtime.live.DirectoryDisk;
import walsim.engine.runtime.live.LiveRuntime;
import walsim.engine.scan.KeyRange;
import walsim.engine.settings.Settings;
import walsim.logical.decode.SlotOptions;
import walsim.logical.protocol.MessageWriter;
import walsim.logical.publish.PublicationCommands;
import walsim.logical.publish.Publisher;
import walsim.logical.publish.SlotRead;
import walsim.primary.Primary;
import walsim.primary.WriteStatements;
import walsim.wal.FileIo;
import walsim.wal.Lsn;
import walsim.wal.queue.QueueStore;
import walsim.wal.record.Checkpoint;

/**
 * A JVM with a new primary, which runs a {@link DecodeLoad} and then decodes it from its queue into
 * pgoutput's bytes. It prints the seconds that the decoding took, and the number of messages.
 */
public final class DecodeProcess {
  private static final int FRAME_SIZE = 64 << 10;

  private DecodeProcess() {}

  public static void main(String[] arguments) {
    Path directory = Path.of(arguments[1]);
    Settings settings = Settings.DEFAULTS.with(List.of("synchronous_commit=off", "fsync=off"));
    FileIo.createDirectory(directory);
    var runtime = new LiveRuntime(0, Throwable::printStackTrace);
    Engine engine = Engine.create(runtime, settings, new DirectoryDisk(directory, false));
    ControlFile control = Primary.createInitialControlFile(1, settings);
    Checkpoint first = control.checkpoint();
    engine.procArray().resetXidCounters(first.nextXid());
    QueueStore store = QueueStore.open(directory.resolve("wal"), 1, Lsn.NONE, false);
    var end = new EndOfRecoveryInfo(Lsn.NONE, first.redoLsn(), 1, first.nextXid(), first.nextOid());
    var primary =
        new Primary(
            engine, store, engine.createStandbyConnections(List::of), control, end, List.of());
    var publisher = new Publisher(engine, store, () -> Lsn.NONE, runtime.remoteActivityEvent());
    primary.logEndOfRecovery(false);
    primary.allowWrites();
    publisher.endRecovery(primary);
    WriteStatements sql = primary.createStatements(engine.connect("client"));
    sql.createTable("accounts");
    sql.createTable("history");
    sql.insert("accounts", new KeyRange(0, DecodeLoad.ACCOUNTS - 1), 0);
    sql.session()
        .execute(transaction ->
            new PublicationCommands(primary, transaction).create("pb", true, List.of()));
    sql.session()
        .execute(transaction ->
            publisher
                .slotCommands()
                .createSlot(transaction, "test", SlotOptions.ofPgoutput(false, false)));
    DecodeLoad.valueOf(arguments[0]).run(sql);
    primary.wal().flushAll();

    var writer = new MessageWriter();
    long[] messages = {0};
    long start = System.nanoTime();
    publisher
        .slotCommands()
        .readSlot(
            sql.session().backend(),
            "test",
            SlotRead.ofPublications(
                List.of("pb"),
                message -> {
                  writer.write(message);
                  messages[0]++;
                  if (writer.getBuffer().length() > FRAME_SIZE) {
                    writer.getBuffer().clear();
                  }
                }));
    System.out.println(ProcessTimer.getSecondsSince(start) + " " + messages[0]);
    System.exit(0);
  }
}
