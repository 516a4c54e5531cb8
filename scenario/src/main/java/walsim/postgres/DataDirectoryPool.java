package walsim.postgres;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.HashSet;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.wal.FileIo;

/**
 * Copies data directories that descend from one template, and reuses those of finished scenarios.
 * Most catalog files are never written, so a reused directory needs few new ones. Thread-safe.
 */
final class DataDirectoryPool {
  /** The modification time of the template's files. A copy keeps it, and any write changes it. */
  private static final FileTime TEMPLATE_TIME =
      FileTime.from(Instant.parse("2000-01-01T00:00:00Z"));

  private final Sandbox templateSandbox;
  private final Queue<Path> unusedDirectories = new ConcurrentLinkedQueue<>();
  private final AtomicInteger directoryCount = new AtomicInteger();

  /** The pool keeps its directories in {@code templateSandbox}, beside {@code template}. */
  DataDirectoryPool(Sandbox templateSandbox, Path template) {
    this.templateSandbox = templateSandbox;
    markAsTemplate(template);
  }

  private static void markAsTemplate(Path path) {
    if (Files.isDirectory(path)) {
      FileIo.listDirectory(path).forEach(DataDirectoryPool::markAsTemplate);
    } else {
      FileIo.run(() -> Files.setLastModifiedTime(path, TEMPLATE_TIME));
    }
  }

  /** Does {@link Sandbox#copy}. The directory {@code to} must not exist. */
  void copyDirectory(Sandbox sandbox, Path from, Path to, Predicate<Path> filter) {
    Path unused = unusedDirectories.poll();
    if (unused == null) {
      sandbox.copy(from, to, _ -> false);
    } else {
      sandbox.createFile(to, () -> Files.move(unused, to));
    }
    updateDirectory(sandbox, from, to, filter);
  }

  private static void updateDirectory(Sandbox sandbox, Path from, Path to, Predicate<Path> filter) {
    var staleEntries = new HashSet<>(FileIo.listDirectory(to));
    for (Path source : FileIo.listDirectory(from)) {
      Path target = to.resolve(source.getFileName());
      if (filter.test(source)) {
        BasicFileAttributes current = staleEntries.remove(target) ? findAttributes(target) : null;
        BasicFileAttributes original = findAttributes(source);
        if (original != null && original.isDirectory()) {
          if (current == null || !current.isDirectory()) {
            FileIo.deleteTree(target);
            sandbox.copy(source, target, _ -> false);
          }
          updateDirectory(sandbox, source, target, filter);
        } else if (!isTemplateFile(current) || !isTemplateFile(original)) {
          // If a running server writes the file during the copy, the copy has the earlier time.
          do {
            original = findAttributes(source);
            FileIo.deleteTree(target);
            sandbox.copy(source, target, filter);
          } while (isTemplateFile(original) && !isTemplateFile(findAttributes(source)));
        }
      }
    }
    staleEntries.forEach(FileIo::deleteTree);
  }

  /** Returns null if a running server has deleted {@code path}. */
  private static @Nullable BasicFileAttributes findAttributes(Path path) {
    try {
      return Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
    } catch (IOException _) {
      return null;
    }
  }

  private static boolean isTemplateFile(@Nullable BasicFileAttributes attributes) {
    return attributes != null && attributes.lastModifiedTime().equals(TEMPLATE_TIME);
  }

  /** Moves {@code directory}, which no process may use, into the pool if it exists. */
  void releaseDirectory(Path directory) {
    if (Files.exists(directory)) {
      Path unused =
          templateSandbox.directory().resolve("unused" + directoryCount.incrementAndGet());
      templateSandbox.createFile(unused, () -> Files.move(directory, unused));
      unusedDirectories.add(unused);
    }
  }
}
