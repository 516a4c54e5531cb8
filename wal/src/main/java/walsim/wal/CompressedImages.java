package walsim.wal;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;

/**
 * Decompresses full-page images (wal_compression). It is a separate class, so that uncompressed WAL
 * loads no compression library.
 */
final class CompressedImages {
  private CompressedImages() {}

  /**
   * Decompresses {@code image} into the first {@code length} bytes of {@code page}. The length
   * excludes the hole.
   */
  static void decompressImage(int flags, ByteReader image, byte[] page, int length) {
    int decompressedLength;
    try {
      if ((flags & RecordHeader.IMAGE_LZ4) != 0) {
        decompressedLength = Lz4.decompress(image, page, length);
      } else if ((flags & RecordHeader.IMAGE_ZSTD) != 0) {
        decompressedLength =
            (int)
                Zstd.decompressByteArray(
                    page, 0, length, image.array(), image.position(), image.remaining());
      } else {
        decompressedLength = Pglz.decompress(image, page, length);
      }
    } catch (ZstdException | MalformedWalException _) {
      decompressedLength = -1;
    }
    if (decompressedLength != length) {
      throw new MalformedWalException(
          "the compressed full-page image cannot be decompressed to a page");
    }
  }
}
