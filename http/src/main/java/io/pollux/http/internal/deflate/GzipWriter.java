package io.pollux.http.internal.deflate;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.Deflater;

/**
 * Compresses each write at once, and flushes it: RFC 1952. It borrows a deflater for each, so a
 * stream that waits for its reader or its producer keeps only its last few bytes. Closing it writes
 * nothing, since an end would make a body that was cut off look whole.
 */
public final class GzipWriter extends OutputStream {
  /** How far a write can refer back into the ones before it. */
  public static final int HISTORY_BYTES = 8 * 1024;

  private static final int PIECE_BYTES = 64 * 1024;
  private static final byte[] HEADER = {0x1f, (byte) 0x8b, Deflater.DEFLATED, 0, 0, 0, 0, 0, 0, -1};
  private static final byte[] EMPTY_FINAL_BLOCK = {3, 0};

  private final OutputStream out;
  private final CRC32 checksum = new CRC32();
  private byte[] history = new byte[0];
  private long totalBytes;

  public GzipWriter(OutputStream out) throws IOException {
    this.out = out;
    out.write(HEADER);
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value});
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    checksum.update(bytes, offset, length);
    totalBytes += length;
    for (int done = 0; done < length; done += PIECE_BYTES) {
      out.write(compress(bytes, offset + done, Math.min(PIECE_BYTES, length - done)));
    }
  }

  private byte[] compress(byte[] bytes, int offset, int length) {
    Deflater zlib = Zlib.takeDeflater();
    try {
      if (history.length > 0) {
        zlib.setDictionary(history);
      }
      remember(bytes, offset, length);
      return Zlib.deflate(zlib, bytes, offset, length).toByteArray();
    } finally {
      Zlib.release(zlib);
    }
  }

  private void remember(byte[] bytes, int offset, int length) {
    int fresh = Math.min(length, HISTORY_BYTES);
    int old = Math.min(history.length, HISTORY_BYTES - fresh);
    byte[] next = Arrays.copyOfRange(history, history.length - old, history.length + fresh);
    System.arraycopy(bytes, offset + length - fresh, next, old, fresh);
    history = next;
  }

  public void finish() throws IOException {
    out.write(
        ByteBuffer.allocate(EMPTY_FINAL_BLOCK.length + 2 * Integer.BYTES)
            .order(ByteOrder.LITTLE_ENDIAN)
            .put(EMPTY_FINAL_BLOCK)
            .putInt((int) checksum.getValue())
            .putInt((int) totalBytes)
            .array());
  }
}
