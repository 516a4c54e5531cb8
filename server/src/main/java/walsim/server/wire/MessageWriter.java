package walsim.server.wire;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import walsim.engine.type.BinaryFormat;
import walsim.wal.ByteTextBuilder;

/**
 * Frames and buffers the messages to a client. For the connection's thread only. Only {@link
 * #flush} blocks, and it throws {@link ConnectionLostException} if the write fails.
 */
final class MessageWriter {
  private static final int BUFFER_SIZE = 32 << 10;
  private static final int NO_MESSAGE = -1;

  private final WritableByteChannel channel;
  private final ByteBuffer transferBuffer = ByteBuffer.allocateDirect(BUFFER_SIZE);
  private ByteTextBuilder buffer = new ByteTextBuilder();
  private int messageStart = NO_MESSAGE;

  MessageWriter(WritableByteChannel channel) {
    this.channel = channel;
  }

  /** Starts a message. An earlier one that an error left incomplete is discarded. */
  MessageWriter beginMessage(char type) {
    discardIncompleteMessage();
    messageStart = buffer.length();
    BinaryFormat.beginLength(buffer.append(type));
    return this;
  }

  MessageWriter writeUint8(int value) {
    buffer.appendByte(value);
    return this;
  }

  MessageWriter writeInt16(int value) {
    BinaryFormat.appendInteger(value, Short.BYTES, buffer);
    return this;
  }

  MessageWriter writeInt32(int value) {
    BinaryFormat.appendInteger(value, Integer.BYTES, buffer);
    return this;
  }

  /**
   * Writes a zero-terminated string. A zero within {@code text} would end it, so it is replaced.
   */
  MessageWriter writeString(String text) {
    buffer.appendUtf8(text.replace('\0', '?')).appendByte(0);
    return this;
  }

  MessageWriter writeBytes(byte[] source, int from, int count) {
    buffer.appendBytes(source, from, count);
    return this;
  }

  /** The buffer, so that a type's output function can append to the current message. */
  ByteTextBuilder buffer() {
    return buffer;
  }

  void endMessage() {
    BinaryFormat.endLength(messageStart + 1, Integer.BYTES, buffer);
    messageStart = NO_MESSAGE;
  }

  void writeEmptyMessage(char type) {
    beginMessage(type).endMessage();
  }

  boolean isFull() {
    return buffer.length() >= BUFFER_SIZE;
  }

  /** Sends the complete messages, and blocks while the socket's buffer is full. */
  void flush() {
    discardIncompleteMessage();
    try {
      for (int start = 0; start < buffer.length(); start += BUFFER_SIZE) {
        int count = Math.min(BUFFER_SIZE, buffer.length() - start);
        transferBuffer.clear().put(buffer.array(), start, count).flip();
        while (transferBuffer.hasRemaining()) {
          channel.write(transferBuffer);
        }
      }
    } catch (IOException _) {
      throw new ConnectionLostException();
    } finally {
      buffer.truncate(0);
    }
    if (buffer.array().length > 4 * BUFFER_SIZE) {
      buffer = new ByteTextBuilder();
    }
  }

  private void discardIncompleteMessage() {
    if (messageStart != NO_MESSAGE) {
      buffer.truncate(messageStart);
      messageStart = NO_MESSAGE;
    }
  }
}
