package io.pollux.core.internal.sys;

import java.nio.file.Path;
import java.util.List;

/** The calls that watch files and directories, in the terms of inotify(7). */
public interface WatchCalls {
  int IN_MODIFY = 0x2;
  int IN_ATTRIB = 0x4;
  int IN_CLOSE_WRITE = 0x8;
  int IN_MOVED_FROM = 0x40;
  int IN_MOVED_TO = 0x80;
  int IN_CREATE = 0x100;
  int IN_DELETE = 0x200;
  int IN_UNMOUNT = 0x2000;
  int IN_Q_OVERFLOW = 0x4000;
  int IN_IGNORED = 0x8000;
  int IN_ISDIR = 0x40000000;

  /** A change. The name is that of a directory's entry, and empty for the watched thing itself. */
  record Event(int watch, int mask, Path name) {}

  /** Returns a descriptor that is readable while events wait. */
  int create();

  /** Returns the number of the watch. One file has one watch, whose events this adds to. */
  int add(int fd, Path path, int mask);

  void remove(int fd, int watch);

  /** Returns some of the events that are waiting. */
  List<Event> read(int fd);
}
