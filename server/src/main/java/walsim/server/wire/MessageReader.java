package walsim.server.wire;

import static walsim.server.wire.ProtocolErrors.createFatalViolation;
import static walsim.server.wire.ProtocolErrors.createViolation;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.util.Arrays;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.ClientText;
import walsim.engine.type.Datum;

/**
 * Splits a client's bytes into messages, and reads the fields of the current one. For the
 * connection's thread only.
 *
 * <p>An error in the framing is a fatal {@link SqlException}; an error in a field is not. The
 * buffer grows only as bytes arrive, so a length alone allocates nothing.
 */
final class MessageReader {
  private static final int BUFFER_SIZE = 16 << 10;

  private final ReadableByteChannel channel;
  private final ByteBuffer transferBuffer = ByteBuffer.allocateDirect(BUFFER_SIZE);
  private byte[] bytes = new byte[BUFFER_SIZE];

  /** The next field of the current message. */
  private int position;

  private int messageEnd;
  private int receivedEnd;

  MessageReader(ReadableByteChannel channel) {
    this.channel = channel;
  }

  /** Waits for a startup packet, which has a length but no type. */
  void readStartupPacket() {
    position = messageEnd;
    receiveBytes(Integer.BYTES);
    int length = readInt32();
    if (length < 2 * Integer.BYTES || length > FrontendMessage.MAX_SMALL_SIZE) {
      throw createFatalViolation("invalid length of startup packet");
    }
    receiveBytes(length - Integer.BYTES);
  }

  /** Discards the rest of the current message, and waits for the next one. */
  FrontendMessage readMessage() {
    return readMessage(FrontendMessage.MAX_LARGE_SIZE);
  }

  /** {@code maxSize} applies where it is less than the limit of the message's type. */
  FrontendMessage readMessage(int maxSize) {
    position = messageEnd;
    receiveBytes(1 + Integer.BYTES);
    int code = readUint8();
    FrontendMessage type = FrontendMessage.findByCode(code);
    if (type == null) {
      throw createFatalViolation("invalid frontend message type " + code);
    }
    int length = readInt32();
    if (length < Integer.BYTES) {
      throw createFatalViolation("invalid message length");
    }
    int limit = Math.min(maxSize, type.getMaxSize());
    if (length > limit) {
      throw ProtocolErrors.createFatal(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "message of type \"%c\" has %d bytes, which exceeds the limit of %d bytes"
              .formatted(code, length, limit));
    }
    receiveBytes(length - Integer.BYTES);
    return type;
  }

  /** Makes the {@code count} bytes from {@link #position} the current message. */
  private void receiveBytes(int count) {
    if (receivedEnd - position < count) {
      compactBuffer();
      while (receivedEnd < count) {
        receiveOnce();
      }
    }
    messageEnd = position + count;
  }

  /** Moves the unread bytes to the start, and releases the space of an earlier large message. */
  private void compactBuffer() {
    int unreadCount = receivedEnd - position;
    byte[] target =
        bytes.length > 4 * BUFFER_SIZE && unreadCount < BUFFER_SIZE ? new byte[BUFFER_SIZE] : bytes;
    System.arraycopy(bytes, position, target, 0, unreadCount);
    bytes = target;
    position = 0;
    receivedEnd = unreadCount;
  }

  private void receiveOnce() {
    if (receivedEnd == bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * bytes.length);
    }
    transferBuffer.clear().limit(Math.min(BUFFER_SIZE, bytes.length - receivedEnd));
    int count;
    try {
      count = channel.read(transferBuffer);
    } catch (IOException _) {
      count = -1;
    }
    if (count < 0) {
      throw new ConnectionLostException();
    }
    transferBuffer.get(0, bytes, receivedEnd, count);
    receivedEnd += count;
  }

  int readUint8() {
    return bytes[consumeBytes(1)] & 0xFF;
  }

  int readUint16() {
    int start = consumeBytes(Short.BYTES);
    return (bytes[start] & 0xFF) << Byte.SIZE | (bytes[start + 1] & 0xFF);
  }

  int readInt32() {
    int high = readUint16();
    return high << Short.SIZE | readUint16();
  }

  /** Reads a zero-terminated string, which must be valid UTF-8. */
  String readString() {
    int end = position;
    while (end < messageEnd && bytes[end] != 0) {
      end++;
    }
    if (end == messageEnd) {
      throw createViolation("invalid string in message");
    }
    Datum text = readBytes(end - position);
    position++;
    return text.length() == 0 ? "" : ClientText.decodeText(text);
  }

  /** Returns a view of the next {@code count} bytes, which is valid until the next message. */
  Datum readBytes(int count) {
    return new Datum(bytes, consumeBytes(count), count);
  }

  int getRemainingCount() {
    return messageEnd - position;
  }

  /** Throws unless all fields of the message have been read. */
  void requireEnd() {
    if (position != messageEnd) {
      throw createViolation("invalid message format");
    }
  }

  private int consumeBytes(int count) {
    if (count < 0 || count > messageEnd - position) {
      throw createViolation("insufficient data left in message");
    }
    position += count;
    return position - count;
  }
}
