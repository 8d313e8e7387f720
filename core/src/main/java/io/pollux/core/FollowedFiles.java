package io.pollux.core;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * The files of a server's identities. The user holds one watch, whose paths are fixed, so those of
 * later identities get a second, which does nothing once the first is closed. Safe for any thread.
 */
final class FollowedFiles {
  final FileWatch watch;
  private final Set<Path> first;
  private final Runnable onChange;
  private Set<Path> later = Set.of();
  private @Nullable FileWatch laterWatch;

  FollowedFiles(EventLoop loop, Set<Path> files, Runnable onChange) throws IOException {
    first = files;
    this.onChange = onChange;
    watch = start(loop, files, onChange);
  }

  private static FileWatch start(EventLoop loop, Set<Path> files, Runnable onChange)
      throws IOException {
    return FileWatch.builder(files.toArray(Path[]::new))
        .coalesce(Duration.ofMillis(200))
        .start(loop, (_, _) -> onChange.run());
  }

  /** Returns false once the user has closed the watch, and then closes the second. */
  synchronized boolean isOpen() {
    if (!watch.isOpen()) {
      replaceLaterWatch(null);
    }
    return watch.isOpen();
  }

  /** Takes all the files that are in use now. */
  synchronized void include(Set<Path> files) {
    Set<Path> added = new HashSet<>(files);
    added.removeAll(first);
    if (added.equals(later)) {
      return;
    }
    EventLoop loop = watch.loop();
    try {
      FileWatch next = added.isEmpty() ? null : start(loop, added, this::onLaterChange);
      replaceLaterWatch(next);
      later = added;
      if (next != null) {
        loop.execute(next::unref);
        loop.execute(this::onLaterChange); // they may have changed since they were read
      }
    } catch (IOException e) {
      loop.report("a server cannot follow the files of its new identities", e);
    } catch (RejectedExecutionException _) {
      // The loop has stopped, and its watches with it.
    }
  }

  private void onLaterChange() {
    if (isOpen()) {
      onChange.run();
    }
  }

  private void replaceLaterWatch(@Nullable FileWatch next) {
    if (laterWatch != null) {
      laterWatch.close();
    }
    laterWatch = next;
  }
}
