package walsim.server.wire;

import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** The start of a connection, up to the end of authentication (ProcessStartupPacket). */
final class Handshake {
  private static final int PROTOCOL_3_0 = 3 << 16;
  private static final int PROTOCOL_3_2 = PROTOCOL_3_0 + 2;
  private static final int CANCEL_REQUEST = 1234 << 16 | 5678;
  private static final int SSL_REQUEST = 1234 << 16 | 5679;
  private static final int GSS_REQUEST = 1234 << 16 | 5680;

  /** What the client asks for. */
  sealed interface Request {}

  /**
   * {@code cancelKeySize} is the size in bytes of the secret key in the agreed protocol version.
   */
  record SessionRequest(StartupParameters parameters, int cancelKeySize) implements Request {}

  record CancelRequest(CancelKey key) implements Request {}

  private Handshake() {}

  /** {@code authenticator} is null if access to the socket is sufficient authentication. */
  static Request readRequest(
      MessageReader in, MessageWriter out, @Nullable ScramAuthenticator authenticator) {
    int version = refuseEncryption(in, out);
    if (version == CANCEL_REQUEST) {
      return new CancelRequest(CancelKey.read(in));
    }
    if (version >>> 16 != PROTOCOL_3_0 >>> 16) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "unsupported frontend protocol %d.%d: server supports 3.0 to 3.2"
              .formatted(version >>> 16, version & 0xFFFF));
    }
    var parameters = StartupParameters.parse(in);
    if (version > PROTOCOL_3_2 || !parameters.protocolOptions().isEmpty()) {
      out.beginMessage('v').writeInt32(Math.min(version, PROTOCOL_3_2));
      out.writeInt32(parameters.protocolOptions().size());
      parameters.protocolOptions().forEach(out::writeString);
      out.endMessage();
    }
    if (authenticator != null) {
      authenticator.authenticateClient(parameters.userName(), in, out);
    }
    return new SessionRequest(
        parameters, version < PROTOCOL_3_2 ? CancelKey.SHORT_SIZE : CancelKey.LONG_SIZE);
  }

  /** Refuses each kind of encryption once, and returns the code of the packet that follows. */
  private static int refuseEncryption(MessageReader in, MessageWriter out) {
    Set<Integer> refusedCodes = new HashSet<>();
    while (true) {
      in.readStartupPacket();
      int code = in.readInt32();
      if ((code != SSL_REQUEST && code != GSS_REQUEST) || !refusedCodes.add(code)) {
        return code;
      }
      out.writeUint8('N').flush();
    }
  }
}
