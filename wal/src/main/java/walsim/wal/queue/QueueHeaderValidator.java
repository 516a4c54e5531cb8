package walsim.wal.queue;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Pattern;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/**
 * Validates file headers before Chronicle reads them. A header contains class names, which
 * Chronicle instantiates, and positions, which it dereferences even past the end of the mapping.
 * Apart from counters, each header must therefore match the bytes that walsim writes.
 */
final class QueueHeaderValidator {
  static final String METADATA = "metadata.cq4t";

  /** The length in bytes up to the first entry of a file's second index page. */
  private static final int MAX_HEADER_LENGTH = 0x8118;

  /** A length word that is zero or has the "not complete" bit. Chronicle stops reading there. */
  private static final String END_OF_DATA = "(\\x00{4}|.{3}[\\x80-\\xFF])";

  /** An array of 4,096 positions, and how many of them are in use. */
  private static final String INDEX_ARRAY_HEADER = "\\x8D\\x00\\x10\\x00{6}..\\x00{6}";

  private static final Pattern DATA_FILE_HEADER =
      Pattern.compile(
          "(?s)\\xC1\\x00\\x00@\\xB9\\x06header\\xB6\\x08SCQStore\\x82\\xAA\\x00{3}"
              + "\\xCDwritePosition\\x8E\\x01\\x00{4}\\x8D\\x02\\x00{7}\\x02\\x00{7}"
              + ".{3}[\\x00-\\x04]\\x00{4}.{8}"
              + "\\xC8indexing\\xB6\\x0CSCQSIndexing\\x82L\\x00{3}"
              + "\\xCAindexCount\\xA5\\x00\\x10\\xCCindexSpacing\\xA5\\x00\\x01"
              + "\\xCBindex2Index\\x8F\\xA7[\\x00\\xC8]\\x00{7}"
              + "\\xC9lastIndex\\x8E\\x00{4}\\xA7.{8}"
              + "\\xCAdataFormat\\xA1\\x01.{3}"
              + "("
              + END_OF_DATA
              + "|\\$\\x80\\x00@\\xB9\\x0Bindex2index\\x8E\\x01\\x00{4}"
              + INDEX_ARRAY_HEADER
              + "(\\x00\\x00|\\xF0\\x80)\\x00{6}.{32760}"
              + "("
              + END_OF_DATA
              + "|\\x1C\\x80\\x00@\\xB9\\x05index\\x8F{4}"
              + INDEX_ARRAY_HEADER
              + "(\\x00{3}|\\x10\\x01\\x01)\\x00{5}))");

  private static final Pattern METADATA_FILE_HEADER =
      Pattern.compile(
          "(?s)\\x98\\x00\\x00@\\xB9\\x06header\\xB6\\x07STStore\\x82\\x82\\x00{3}"
              + "\\xC8wireType\\xB6\\x08WireType\\xECBINARY_LIGHT"
              + "\\xC8metadata\\xB6\\x07SCQMeta\\x82I\\x00{3}"
              + "\\xC4roll\\xB6\\x08SCQSRoll\\x82\\*\\x00{3}\\xC6length\\xA6\\x80\\xEE6\\x00"
              + "\\xC6format\\xEEyyyyMMdd-HH'F'\\xC5epoch\\xA1\\x00"
              + "\\xC8sourceId\\xA1\\x00\\x8F\\x8F"
              + "([\\x10-\\x7F]\\x00{3}\\xB9[\\x01-\\x7F][\\w.]+(\\x8F*|\\x8E.\\x00{3,10})\\xA7.{8}){0,20}"
              + END_OF_DATA);

  private static final Pattern EMPTY = Pattern.compile("(?s)" + END_OF_DATA);

  private QueueHeaderValidator() {}

  /** Validates the header of each file in {@code directory} that Chronicle would open. */
  static void validateHeaders(Path directory) {
    for (Path file : FileIo.listDirectory(directory)) {
      if (file.toString().endsWith(ChronicleQueueFactory.SUFFIX)) {
        validateHeader(file, DATA_FILE_HEADER);
      } else if (file.endsWith(METADATA)) {
        validateHeader(file, METADATA_FILE_HEADER);
      }
    }
  }

  /**
   * Whether the writer has written the header of {@code file}. Chronicle blocks on a missing
   * header.
   */
  static boolean hasHeader(Path file) {
    return !EMPTY.matcher(readPrefix(file, Integer.BYTES)).lookingAt();
  }

  private static String readPrefix(Path file, int length) {
    try (InputStream in = Files.newInputStream(file)) {
      return new String(Arrays.copyOf(in.readNBytes(length), length), ISO_8859_1);
    } catch (NoSuchFileException _) {
      return "\0".repeat(length);
    } catch (IOException e) {
      throw FileIo.wrapException(file, e);
    }
  }

  private static void validateHeader(Path file, Pattern expected) {
    String text = readPrefix(file, MAX_HEADER_LENGTH);
    if (!EMPTY.matcher(text).lookingAt() && !expected.matcher(text).lookingAt()) {
      throw new InputException(
          file
              + " is a damaged queue file, or not walsim's: its header is not one that walsim writes");
    }
  }
}
