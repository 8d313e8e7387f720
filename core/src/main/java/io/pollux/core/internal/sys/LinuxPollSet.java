package io.pollux.core.internal.sys;

import io.pollux.linux.Epoll;
import java.io.IOException;

/** Linux's epoll. */
final class LinuxPollSet implements PollSet {
  private final Epoll epoll;

  LinuxPollSet(int capacity) throws IOException {
    epoll = new Epoll(capacity);
  }

  @Override
  public int fd() {
    return epoll.fd();
  }

  @Override
  public int add(int target, int events, long token) {
    return epoll.add(target, events, token);
  }

  @Override
  public int modify(int target, int events, long token) {
    return epoll.modify(target, events, token);
  }

  @Override
  public int remove(int target) {
    return epoll.remove(target);
  }

  @Override
  public void avoidNanosecondWait() {
    epoll.avoidNanosecondWait();
  }

  @Override
  public int await(long timeoutNanos) {
    return epoll.await(timeoutNanos);
  }

  @Override
  public int events(int index) {
    return epoll.events(index);
  }

  @Override
  public long token(int index) {
    return epoll.token(index);
  }

  @Override
  public void close() {
    epoll.close();
  }
}
