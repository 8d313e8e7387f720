package io.pollux.core.internal.buffer;

import org.jspecify.annotations.Nullable;

/**
 * The bytes on offer to the handler that is running: those from {@code start} to {@code end}.
 * Callbacks never nest, so a loop has one window. Bytes fresh from the kernel come to the heap only
 * when someone looks at them.
 */
public final class Window {
  public int start;
  public int end;

  private final byte[] scratch;
  private byte[] bytes;
  private @Nullable Slot slot;
  private boolean loaded = true;

  /** Creates a loop's window. */
  public Window() {
    this(new byte[Slot.BYTES]);
    end = 0;
  }

  /** Creates a window that shows {@code bytes}. */
  public Window(byte[] bytes) {
    this.bytes = bytes;
    scratch = bytes;
    end = bytes.length;
  }

  /** Offers the first {@code length} bytes of a slot. */
  public void show(Slot slot, int length) {
    show(scratch, 0, length);
    this.slot = slot;
    loaded = false;
  }

  public void show(byte[] bytes, int start, int end) {
    this.bytes = bytes;
    this.start = start;
    this.end = end;
    slot = null;
    loaded = true;
  }

  /** Offers nothing, and lets go of what it showed. */
  public void clear() {
    show(scratch, 0, 0);
  }

  public int size() {
    return end - start;
  }

  public byte[] bytes() {
    if (!loaded) {
      loaded = true;
      if (slot != null) {
        slot.copyTo(start, bytes, start, size());
      }
    }
    return bytes;
  }

  /** Copies out the next {@code length} bytes, and moves past them. */
  public void read(byte[] target, int offset, int length) {
    if (!loaded && slot != null) {
      slot.copyTo(start, target, offset, length);
    } else {
      System.arraycopy(bytes, start, target, offset, length);
    }
    start += length;
  }

  /** Returns the slot that holds these bytes, if there is one and it is not lent already. */
  @Nullable Slot lendableSlot() {
    return slot != null && slot.borrower == null ? slot : null;
  }
}
