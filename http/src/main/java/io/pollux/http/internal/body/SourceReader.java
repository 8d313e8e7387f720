package io.pollux.http.internal.body;

import static java.util.Objects.requireNonNullElse;

import io.pollux.core.internal.control.Budget;
import io.pollux.core.internal.control.MemoryAccount;
import io.pollux.http.internal.stream.NoAccount;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.InterruptedIOException;
import org.jspecify.annotations.Nullable;

/**
 * A reader of a source, for a thread that may block. It counts the source against the peer that it
 * is read for.
 */
public final class SourceReader implements AutoCloseable {
  public final InputStream stream;
  private final @Nullable BodyBuffer buffer;
  private final MemoryAccount account;
  private int workBytes;

  /** Takes the source. With no {@code reader}, it counts against the peer that sends it. */
  public SourceReader(BodySource source, @Nullable MemoryAccount reader) {
    if (source instanceof BodyArray array) {
      buffer = null;
      stream = new ByteArrayInputStream(array.bytes);
      account = requireNonNullElse(reader, NoAccount.INSTANCE);
      return;
    }
    buffer = source instanceof FileSource file ? file.copy().get() : (BodyBuffer) source;
    if (reader != null) {
      buffer.chargeTo(reader);
    }
    account = requireNonNullElse(buffer.account(), NoAccount.INSTANCE);
    stream = new BodyInputStream(buffer.start());
  }

  /**
   * Counts what the reader is going to keep meanwhile. If that is much, it first waits for room.
   */
  public void keep(int bytes) throws InterruptedIOException {
    if (bytes > Budget.STEP_BYTES) {
      BlockedThread.take(account, bytes, 0);
    } else {
      account.add(bytes);
    }
    workBytes += bytes;
  }

  @Override
  public void close() {
    if (buffer != null) {
      buffer.giveUp();
    }
    account.add(-workBytes);
  }
}
