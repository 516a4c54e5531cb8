package walsim.server.wire;

import java.security.MessageDigest;
import java.security.SecureRandom;

/** The process id and the secret with which a client cancels a statement of its session. */
final class CancelKey {
  /** The size of the secret before protocol version 3.2. */
  static final int SHORT_SIZE = 4;

  static final int LONG_SIZE = 32;

  private static final SecureRandom RANDOM = new SecureRandom();

  private final int pid;
  private final byte[] secret;

  private CancelKey(int pid, byte[] secret) {
    this.pid = pid;
    this.secret = secret;
  }

  static CancelKey generate(int pid, int size) {
    byte[] secret = new byte[size];
    RANDOM.nextBytes(secret);
    return new CancelKey(pid, secret);
  }

  /** Reads the rest of a CancelRequest. */
  static CancelKey read(MessageReader in) {
    int pid = in.readInt32();
    return new CancelKey(pid, in.readBytes(in.getRemainingCount()).toArray());
  }

  /** Writes a BackendKeyData message. */
  void write(MessageWriter out) {
    out.beginMessage('K').writeInt32(pid).writeBytes(secret, 0, secret.length).endMessage();
  }

  /** Compares the secrets in constant time. */
  boolean matches(CancelKey other) {
    return pid == other.pid && MessageDigest.isEqual(secret, other.secret);
  }
}
