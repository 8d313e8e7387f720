package io.pollux.http;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;

/** A body that passes through a {@link Conduit}, once. */
final class StreamedBody extends Body {
  private static final ThreadFactory PRODUCERS = Thread.ofVirtual().name("pollux-body").factory();

  private final Conduit conduit;
  private final Runnable start;
  private final AtomicBoolean opened = new AtomicBoolean();

  /** {@code start} runs when the bytes are first wanted. */
  StreamedBody(Conduit conduit, Runnable start) {
    this.conduit = conduit;
    this.start = start;
  }

  static StreamedBody onThread(long length, Producer producer) {
    Conduit conduit = new Conduit(length);
    return new StreamedBody(
        conduit,
        () -> {
          Thread thread =
              PRODUCERS.newThread(
                  () -> {
                    BodyWriter writer = new BodyWriter(conduit);
                    try {
                      producer.writeTo(writer);
                      writer.end();
                    } catch (Throwable thrown) {
                      conduit.fail(thrown);
                    }
                  });
          thread.start();
          conduit.whenFailed(_ -> thread.interrupt());
        });
  }

  static StreamedBody withoutThread(Feeder feeder) {
    Conduit conduit = new Conduit(UNKNOWN_LENGTH);
    return new StreamedBody(
        conduit,
        () -> {
          try {
            feeder.start(new BodyFeed(conduit));
          } catch (Throwable thrown) {
            conduit.fail(thrown);
          }
        });
  }

  static StreamedBody reading(InputStream source) {
    StreamedBody body =
        onThread(
            UNKNOWN_LENGTH,
            writer -> {
              try (source) {
                source.transferTo(writer);
              }
            });
    // Closing may block, and is also what ends a read that heeds no interrupt.
    body.conduit.whenFailed(
        cause ->
            PRODUCERS
                .newThread(
                    () -> {
                      try {
                        source.close();
                      } catch (IOException e) {
                        cause.addSuppressed(e);
                      }
                    })
                .start());
    return body;
  }

  @Override
  public long length() {
    return conduit.length;
  }

  @Override
  public Headers trailers() {
    return conduit.trailers();
  }

  @Override
  public void close() {
    conduit.giveUp();
  }

  @Override
  boolean isRepeatable() {
    return false;
  }

  @Override
  Conduit open() {
    if (opened.getAndSet(true)) {
      throw new IllegalStateException("a streamed body can be read or sent only once");
    }
    if (conduit.failure() == null) {
      start.run();
    }
    return conduit;
  }
}
