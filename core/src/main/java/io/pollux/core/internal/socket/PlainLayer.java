package io.pollux.core.internal.socket;

import io.pollux.core.internal.buffer.ByteQueue;
import io.pollux.core.internal.buffer.Window;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The layer that passes bytes on unchanged. All sockets without TLS share one. */
final class PlainLayer implements Layer {
  @Override
  public boolean isPlain() {
    return true;
  }

  @Override
  public boolean isEstablished() {
    return true;
  }

  @Override
  public boolean isWaiting() {
    return false;
  }

  @Override
  public boolean awaitsVerdict() {
    return false;
  }

  @Override
  public void onReceived(Inbound inbound, Window fresh) {
    inbound.accept(fresh);
  }

  @Override
  public void onEndOfStream(Inbound inbound) {
    inbound.onEndOfStream();
  }

  @Override
  public boolean ownsUnread() {
    return false;
  }

  @Override
  public @Nullable IOException truncation() {
    return null;
  }

  @Override
  public long heldInputBytes() {
    return 0;
  }

  @Override
  public ByteQueue toWire(ByteQueue queue, boolean last) {
    return queue;
  }

  @Override
  public long onSent(ByteQueue queue, int bytes) {
    queue.skip(bytes);
    return bytes;
  }

  @Override
  public long carriedBytes() {
    return 0;
  }

  @Override
  public long heldOutputBytes() {
    return 0;
  }

  @Override
  public boolean isDrained(boolean last) {
    return true;
  }

  @Override
  public boolean hasSentAlert() {
    return false;
  }

  @Override
  public void discard() {}

  @Override
  public boolean takeForLingering(Runnable onGone) {
    return false;
  }

  @Override
  public void settle(@Nullable Throwable cause) {}
}
