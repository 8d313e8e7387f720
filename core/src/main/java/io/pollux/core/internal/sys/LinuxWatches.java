package io.pollux.core.internal.sys;

import io.pollux.linux.Inotify;
import java.nio.file.Path;
import java.util.List;

/** Linux's inotify. */
final class LinuxWatches implements WatchCalls {

  @Override
  public int create() {
    return Inotify.create();
  }

  @Override
  public int add(int fd, Path path, int mask) {
    return Inotify.add(fd, path, mask);
  }

  @Override
  public void remove(int fd, int watch) {
    Inotify.remove(fd, watch);
  }

  @Override
  public List<WatchCalls.Event> read(int fd) {
    return Inotify.read(fd).stream()
        .map(it -> new WatchCalls.Event(it.watch(), it.mask(), it.name()))
        .toList();
  }
}
