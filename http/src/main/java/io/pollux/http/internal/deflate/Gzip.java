package io.pollux.http.internal.deflate;

import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.net.ProtocolException;
import java.util.function.BooleanSupplier;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;

/** Copies a stream into or out of gzip. However that ends, zlib's memory is freed. */
public final class Gzip {
  private static final int PIECE_BYTES = 16 * 1024;

  private Gzip() {}

  /**
   * Whenever {@code wouldBlock} says that the next read would wait, what has been read is flushed.
   */
  public static void compress(InputStream in, OutputStream out, BooleanSupplier wouldBlock)
      throws IOException {
    Compressor gzip = new Compressor(out);
    try {
      byte[] piece = new byte[PIECE_BYTES];
      for (int length = in.read(piece); length >= 0; length = in.read(piece)) {
        gzip.write(piece, 0, length);
        if (wouldBlock.getAsBoolean()) {
          gzip.flush();
        }
      }
      gzip.finish();
    } finally {
      gzip.free();
    }
  }

  /**
   * Fails as soon as there would be more than {@code maxBytes}. No input at all gives no output.
   */
  public static void decompress(InputStream source, OutputStream out, long maxBytes)
      throws IOException {
    int first = source.read();
    if (first < 0) {
      return;
    }
    PushbackInputStream in = new PushbackInputStream(source);
    in.unread(first);
    try (InputStream plain = new GZIPInputStream(new AlwaysAvailable(in), PIECE_BYTES)) {
      byte[] piece = new byte[PIECE_BYTES];
      long total = 0;
      for (int length = plain.read(piece); length >= 0; length = plain.read(piece)) {
        total += length;
        if (total > maxBytes) {
          throw new ProtocolException(
              "the body inflates to over its limit of " + maxBytes + " bytes");
        }
        out.write(piece, 0, length);
      }
    } catch (EOFException | ZipException e) {
      throw new IOException("the body's gzip is damaged or cut off: " + e, e);
    }
    in.transferTo(OutputStream.nullOutputStream()); // the JDK hides a failure after the last member
  }

  /** Closing it would write an end, and make a body that was cut off look whole. */
  private static final class Compressor extends GZIPOutputStream {
    Compressor(OutputStream out) throws IOException {
      super(out, PIECE_BYTES, true);
    }

    void free() {
      def.end();
    }
  }

  /** JDK 22 looks for a further member of the file only if bytes are said to be waiting. */
  private static final class AlwaysAvailable extends FilterInputStream {
    AlwaysAvailable(InputStream in) {
      super(in);
    }

    @Override
    public int available() {
      return 1;
    }

    @Override
    public void close() {}
  }
}
