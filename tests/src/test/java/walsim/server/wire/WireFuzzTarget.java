package walsim.server.wire;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import walsim.engine.type.BinaryFormat;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.TextFormat;
import walsim.wal.ByteTextBuilder;
import walsim.wal.InputException;

/** Sends arbitrary bytes to a primary in this JVM, each input on a connection of its own. */
public final class WireFuzzTarget implements AutoCloseable {
  /** A literal for each kind of binary form, by the OID of its type. */
  private static final Map<Integer, String> LITERALS =
      new TreeMap<>(
          Map.of(
              22, "1 2",
              25, "é",
              869, "10.1.2.3/8",
              1016, "{{1,NULL},{3,4}}",
              1082, "2027-01-07",
              1184, "2027-01-07 22:04:57+01",
              1231, "{-12345.678,NaN}",
              1266, "01:02:03+04",
              1562, "101",
              3802, "{\"a\": [1]}"));

  private final EmbeddedServer server;

  public WireFuzzTarget(Path directory) {
    server = EmbeddedServer.start(directory);
  }

  /** Returns valid connections: a startup packet, and then messages. */
  public static List<byte[]> createSeeds() {
    var seeds = new ArrayList<byte[]>();
    LITERALS.forEach((oid, literal) -> {
      DataType type = requireNonNull(DataTypes.findBuiltIn(oid));
      var binary = new ByteTextBuilder();
      BinaryFormat.send(
          type, type.parseText(literal, TextFormat.DEFAULT), TextFormat.DEFAULT, binary);
      String hex = HexFormat.of().formatHex(binary.array(), 0, binary.length());
      FrontendScript script = beginSession().addParse("", "select $1", oid);
      script.addBind(1, 0, hex).addExecute("", 0).addBind(1, 1, hex).addExecute("", 0).addSync();
      seeds.add(script.toBytes());
    });
    for (ProtocolCase protocolCase : ProtocolCase.values()) {
      seeds.add(
          beginSession()
              .addQuery(ProtocolCase.SET_UP)
              .addFields((Object) protocolCase.buildScript().toBytes())
              .toBytes());
    }
    return seeds;
  }

  private static FrontendScript beginSession() {
    return new FrontendScript()
        .addStartup(FrontendScript.PROTOCOL_3_0, "user", "u", "options", "-c lock_timeout=1s");
  }

  /**
   * Returns when the server has closed the connection.
   *
   * @throws InputException if the server responded with an error that is not an internal one
   */
  public void sendInput(byte[] input) {
    List<String> errors;
    try (var client = new RawClient(server.getAddress())) {
      errors =
          client.send(input).finishInput().stream().filter(line -> line.startsWith("E ")).toList();
    }
    if (errors.stream().anyMatch(error -> error.matches("(?s)E \\w+ XX.*"))) {
      throw new AssertionError(
          errors + " for " + HexFormat.of().formatHex(input) + "\n" + server.getLog().getLast());
    }
    if (!errors.isEmpty()) {
      throw new InputException(errors.getFirst());
    }
  }

  /** Throws if the node has failed. */
  @Override
  public void close() {
    server.close();
  }
}
