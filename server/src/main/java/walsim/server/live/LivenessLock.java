package walsim.server.live;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import walsim.wal.FileIo;

/**
 * File locks that show whether a process is running: the OS releases them however the process
 * exits.
 */
final class LivenessLock {
  static final int LOCKED_BYTE = 1;

  private LivenessLock() {}

  /**
   * Atomically creates {@code file} in the locked state. Closing the returned channel releases the
   * lock.
   */
  static FileChannel createLockedFile(Path file) {
    Path temporaryFile = TemporaryFiles.getTemporaryPath(file);
    return FileIo.call(() -> {
      var channel =
          FileChannel.open(
              temporaryFile,
              StandardOpenOption.CREATE,
              StandardOpenOption.READ,
              StandardOpenOption.WRITE);
      channel.lock(LOCKED_BYTE, 1, false);
      TemporaryFiles.moveAtomically(temporaryFile, file);
      return channel;
    });
  }

  /**
   * The process that holds the lock must not call this, because closing the file would release it.
   * Synchronized because the JVM rejects overlapping locks of two threads.
   */
  static synchronized boolean isHeld(Path file) {
    try (var channel = FileChannel.open(file)) {
      return channel.tryLock(LOCKED_BYTE, 1, true) == null;
    } catch (OverlappingFileLockException _) {
      // Another node in this JVM holds the lock.
      return true;
    } catch (IOException e) {
      if (e instanceof AccessDeniedException) {
        throw new UncheckedIOException(e);
      }
      return false;
    }
  }
}
