package walsim.cluster.backup;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.zip.CRC32C;
import walsim.wal.ByteWriter;

/** The algorithms of file checksums in manifests. */
public enum ChecksumAlgorithm {
  CRC32C,
  SHA1,
  SHA224,
  SHA256,
  SHA384,
  SHA512;

  /** A CRC-32C in the byte order in which a little-endian server writes it to a manifest. */
  private static final class CrcDigest extends MessageDigest {
    private final java.util.zip.CRC32C crc = new java.util.zip.CRC32C();

    CrcDigest() {
      super("CRC32C");
    }

    @Override
    protected void engineUpdate(byte input) {
      crc.update(input);
    }

    @Override
    protected void engineUpdate(byte[] input, int offset, int length) {
      crc.update(input, offset, length);
    }

    @Override
    protected byte[] engineDigest() {
      return new ByteWriter().writeInt32((int) crc.getValue()).toArray();
    }

    @Override
    protected void engineReset() {
      crc.reset();
    }
  }

  public MessageDigest createDigest() {
    try {
      return this == CRC32C
          ? new CrcDigest()
          : MessageDigest.getInstance(name().replace("SHA", "SHA-"));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Completes {@code digest}, and returns its value in lower-case hexadecimal. */
  public static String formatDigest(MessageDigest digest) {
    return HexFormat.of().formatHex(digest.digest());
  }
}
