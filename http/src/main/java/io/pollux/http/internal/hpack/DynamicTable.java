package io.pollux.http.internal.hpack;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One direction's table of recent fields: RFC 7541, section 4. The newest has the index 0. */
final class DynamicTable {
  static final int DEFAULT_BYTES = 4096;

  /** A ring, whose length is a power of two. */
  private @Nullable HeaderField[] entries = new HeaderField[4];

  private int newest;
  private int count;
  private int size;
  private int capacity;

  DynamicTable(int capacity) {
    this.capacity = capacity;
  }

  int count() {
    return count;
  }

  int capacity() {
    return capacity;
  }

  HeaderField get(int index) {
    return requireNonNull(entries[slot(index)]);
  }

  void setCapacity(int bytes) {
    capacity = bytes;
    evictTo(bytes);
  }

  /** One that is larger than the table empties it. */
  void add(HeaderField field) {
    evictTo(capacity - field.size());
    if (field.size() > capacity) {
      return;
    }
    if (count == entries.length) {
      @Nullable HeaderField[] larger = new HeaderField[2 * count];
      Arrays.setAll(larger, index -> index < count ? get(index) : null);
      entries = larger;
      newest = 0;
    }
    newest = slot(-1);
    entries[newest] = field;
    count++;
    size += field.size();
  }

  private void evictTo(int bytes) {
    while (count > 0 && size > bytes) {
      size -= get(--count).size();
      entries[slot(count)] = null;
    }
  }

  private int slot(int index) {
    return (newest + index) & (entries.length - 1);
  }
}
