package io.pollux.web;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.pollux.core.EventLoop;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lines on their way from any thread to a target that may block. */
final class LineQueue {
  private static final int BACKLOG_BYTES_MAX = 4 * 1024 * 1024;

  private final OutputStream target;
  private final Thread writer =
      Thread.ofPlatform().name("pollux-access-log").daemon().unstarted(this::writeAll);
  private List<String> waiting = new ArrayList<>();
  private int waitingBytes;
  private long dropped;
  private boolean closed;
  private @Nullable IOException failure;
  private boolean reported;

  private LineQueue(OutputStream target) {
    this.target = target;
  }

  static LineQueue start(OutputStream target) {
    LineQueue queue = new LineQueue(target);
    queue.writer.start();
    return queue;
  }

  /** Takes a line of ASCII. The target's first failure is reported to {@code loop}. */
  void add(String line, EventLoop loop) {
    IOException unreported;
    synchronized (this) {
      if (closed || waitingBytes + line.length() > BACKLOG_BYTES_MAX) {
        dropped++;
      } else {
        waiting.add(line);
        waitingBytes += line.length();
        notifyAll();
      }
      unreported = reported ? null : failure;
      reported = failure != null;
    }
    if (unreported != null) {
      loop.report("the access log could not be written", unreported);
    }
  }

  synchronized long dropped() {
    return dropped;
  }

  private void writeAll() {
    try {
      for (List<String> batch = take(); !batch.isEmpty(); batch = take()) {
        write(batch);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  /** A full disk may have room again for the next batch. */
  private void write(List<String> batch) {
    try {
      target.write(String.join("", batch).getBytes(US_ASCII));
      target.flush();
    } catch (IOException | RuntimeException e) {
      synchronized (this) {
        failure = e instanceof IOException own ? own : new IOException(e);
        dropped += batch.size();
      }
    }
  }

  private synchronized List<String> take() throws InterruptedException {
    while (waiting.isEmpty() && !closed) {
      wait();
    }
    List<String> batch = waiting;
    waiting = new ArrayList<>();
    waitingBytes = 0;
    return batch;
  }

  void close() throws IOException {
    synchronized (this) {
      closed = true;
      notifyAll();
    }
    try (target) {
      writer.join();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the access log still had lines to write");
    }
    synchronized (this) {
      if (failure != null) {
        throw failure;
      }
    }
  }
}
