package io.pollux.http.internal.body;

import io.pollux.http.Body;
import io.pollux.http.BodyFeed;
import io.pollux.http.Headers;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Limits;
import io.pollux.http.internal.RealHeaders;
import io.pollux.http.internal.TextCoding;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A body that passes through a {@link BodyBuffer}, once. */
public final class StreamedBody extends RealBody {
  private static final ThreadFactory PRODUCERS = Thread.ofVirtual().name("pollux-body").factory();

  private final BodyBuffer buffer;
  private final int maxWholeBytes;
  private final Function<BadMessage, IOException> faults;

  /** The body that its bytes are made from, which is kept for as long as this is. */
  public @Nullable Body origin;

  /** {@code faults} says what a reader hears of a body that is too long to read whole. */
  public StreamedBody(
      BodyBuffer buffer, int maxWholeBytes, Function<BadMessage, IOException> faults) {
    this(buffer, maxWholeBytes, faults, TextCoding.DEFAULT);
  }

  private StreamedBody(
      BodyBuffer buffer,
      int maxWholeBytes,
      Function<BadMessage, IOException> faults,
      TextCoding coding) {
    super(coding);
    this.buffer = buffer;
    this.maxWholeBytes = maxWholeBytes;
    this.faults = faults;
  }

  private static StreamedBody startedBy(long length, Consumer<BodyBuffer> start) {
    BodyBuffer buffer = new BodyBuffer(length, null);
    buffer.whenWanted(() -> start.accept(buffer));
    return new StreamedBody(buffer, Limits.WHOLE_BYTES_MAX, BadMessage::fromServer);
  }

  public static StreamedBody onThread(long length, Producer producer) {
    return startedBy(
        length,
        buffer -> {
          Thread thread =
              PRODUCERS.newThread(
                  () -> {
                    RealBodyWriter writer = new RealBodyWriter(buffer);
                    try {
                      producer.writeTo(writer);
                      writer.end();
                    } catch (Throwable thrown) {
                      buffer.fail(thrown);
                    }
                  });
          buffer.noteThread();
          thread.start();
          buffer.whenFailed(_ -> thread.interrupt());
        });
  }

  public static StreamedBody withoutThread(
      long length, Feeder feeder, Function<BodyBuffer, BodyFeed> feeds) {
    AtomicBoolean told = new AtomicBoolean();
    StreamedBody body =
        startedBy(
            length,
            buffer -> {
              try {
                if (!told.getAndSet(true)) {
                  feeder.start(feeds.apply(buffer));
                }
              } catch (Throwable thrown) {
                buffer.fail(thrown);
              }
            });
    body.whenFailed(
        () -> {
          if (!told.getAndSet(true)) {
            feeder.discard();
          }
        });
    return body;
  }

  public static StreamedBody reading(InputStream source) {
    StreamedBody body =
        onThread(
            UNKNOWN_LENGTH,
            writer -> {
              try (source) {
                source.transferTo(writer);
              }
            });
    // Closing may block, and is also what ends a read that heeds no interrupt.
    body.buffer.whenFailed(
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

  public void whenFailed(Runnable action) {
    buffer.whenFailed(_ -> action.run());
  }

  @Override
  public long length() {
    return buffer.length;
  }

  @Override
  public byte[] bytes() throws IOException {
    return new BodyInputStream(open())
        .readWhole(maxWholeBytes, () -> faults.apply(BadMessage.tooLarge(maxWholeBytes)));
  }

  @Override
  public Headers trailers() {
    return RealHeaders.of(buffer.trailers());
  }

  @Override
  public void close() {
    buffer.giveUp();
  }

  @Override
  RealBody in(TextCoding other) {
    StreamedBody copy = new StreamedBody(buffer, maxWholeBytes, faults, other);
    copy.origin = origin;
    return copy;
  }

  @Override
  public boolean limitTo(long bytes) {
    return buffer.limitTo(bytes);
  }

  @Override
  public boolean isRepeatable() {
    return false;
  }

  @Override
  public BodyBuffer source() {
    return buffer.claim();
  }

  @Override
  BodyBuffer open() {
    return source().start();
  }
}
