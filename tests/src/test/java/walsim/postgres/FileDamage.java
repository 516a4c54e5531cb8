package walsim.postgres;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import walsim.wal.FileIo;

/** The ways in which a file of a backup or an archive gets damaged. */
enum FileDamage {
  REMOVE,
  TRUNCATE,
  FLIP_BIT,
  SWAP,
  RENAME;

  private static final int PAGE_SIZE = 8192;
  private static final int HEADER_SIZE = 64;

  /** Damages {@code file}, and returns a description. {@code other} is a file to exchange with. */
  String apply(Path file, Path other, RandomGenerator random) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    return switch (this) {
      case REMOVE -> {
        FileIo.deleteTree(file);
        yield "removed";
      }
      case TRUNCATE -> {
        int length = random.nextInt(Math.max(1, bytes.length));
        length -= random.nextBoolean() ? length % PAGE_SIZE : 0;
        Files.write(file, Arrays.copyOf(bytes, length));
        yield "truncated to " + length + " bytes";
      }
      case FLIP_BIT -> {
        bytes = Arrays.copyOf(bytes, Math.max(1, bytes.length));
        int offset = chooseOffset(bytes, random);
        int bit = random.nextInt(Byte.SIZE);
        bytes[offset] = (byte) (bytes[offset] ^ 1 << bit);
        Files.write(file, bytes);
        yield "bit " + bit + " of byte " + offset + " flipped";
      }
      case SWAP -> {
        Files.write(file, Files.readAllBytes(other));
        Files.write(other, bytes);
        yield "swapped with " + other.getFileName();
      }
      case RENAME -> {
        String name = file.getFileName().toString();
        char lastCharacter = name.charAt(name.length() - 1);
        List<String> newNames =
            List.of(
                name + ".bak",
                name + ".partial",
                "old-" + name,
                name.substring(0, name.length() - 1) + (char) (lastCharacter + 1),
                other.getFileName().toString());
        String newName = newNames.get(random.nextInt(newNames.size()));
        Files.move(file, file.resolveSibling(newName), StandardCopyOption.REPLACE_EXISTING);
        yield "renamed to " + newName;
      }
    };
  }

  /** Prefers page headers, and avoids the zeros that pad segments and the control file. */
  private static int chooseOffset(byte[] bytes, RandomGenerator random) {
    int usedLength = bytes.length;
    while (usedLength > 1 && bytes[usedLength - 1] == 0) {
      usedLength--;
    }
    int offset = random.nextInt(usedLength);
    return random.nextBoolean() ? offset : offset - offset % PAGE_SIZE + offset % HEADER_SIZE;
  }
}
