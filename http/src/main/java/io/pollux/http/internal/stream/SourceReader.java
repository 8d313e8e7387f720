package io.pollux.http.internal.stream;

import io.pollux.core.internal.control.MemoryAccount;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a source on a thread that may block, and counts it against the peer that it is read for.
 */
public final class SourceReader implements AutoCloseable {
  public final InputStream stream;

  private final BodySource source;
  private final @Nullable BodyBuffer buffer;
  private final @Nullable MemoryAccount account;
  private final int workBytes;
  private boolean countsArray;

  /** Takes the source. {@code workBytes} are what the reader keeps meanwhile. */
  public SourceReader(BodySource source, @Nullable MemoryAccount account, int workBytes) {
    this.source = source;
    this.account = account;
    this.workBytes = workBytes;
    if (source instanceof BodyArray array) {
      buffer = null;
      stream = new ByteArrayInputStream(array.bytes);
      countsArray = array.addSender();
      if (countsArray && account != null) {
        account.addShared(array.bytes);
      }
    } else {
      buffer = source instanceof FileRegion region ? region.copy().get() : (BodyBuffer) source;
      if (account != null) {
        buffer.chargeTo(account);
      }
      stream = new BodyInputStream(buffer.start());
    }
    if (account != null) {
      account.addBuffered(workBytes);
      account.enforce();
    }
  }

  /** Returns whether the next read would wait for a producer that may be quiet for long. */
  public boolean wouldBlock() {
    return source instanceof BodyBuffer live
        && live.heldBytes() == 0
        && ((BodyInputStream) stream).available() == 0;
  }

  @Override
  public void close() {
    if (buffer != null) {
      buffer.giveUp();
    }
    if (source instanceof BodyArray array) {
      array.removeSender();
      if (countsArray && account != null) {
        account.removeShared(array.bytes);
      }
    }
    if (account != null) {
      account.addBuffered(-workBytes);
    }
  }
}
