package io.pollux.http.internal;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A regular file as it was at one moment. If it is held open, it can be read whatever has its name
 * by then. Every method is for any thread.
 */
public final class FileVersion implements AutoCloseable {
  private static final int OPEN_TRIES_MAX = 100;

  public final Path path;
  public final BasicFileAttributes attributes;

  /** When it last changed. Where there is a ctime it is that, which no program can set back. */
  public final Instant changed;

  private final AtomicReference<@Nullable FileChannel> held;

  private FileVersion(
      Path path, BasicFileAttributes attributes, Instant changed, @Nullable FileChannel channel) {
    this.changed = changed;
    this.path = path;
    this.attributes = attributes;
    held = new AtomicReference<>(channel);
  }

  /** Notes what the file is now, and holds nothing. */
  public static FileVersion of(Path path) throws IOException {
    BasicFileAttributes found = regular(path);
    if (!Files.isReadable(path)) {
      throw new AccessDeniedException(path.toString(), null, "not readable");
    }
    return new FileVersion(path, found, changeTime(path), null);
  }

  /**
   * Like {@link #of}, and holds it open until it is read or closed. Java has no fstat, so the name
   * must lead to the same file before and after the opening.
   */
  public static FileVersion open(Path path) throws IOException {
    if (!isOnDisk(path)) {
      return of(path);
    }
    for (int tries = 0; tries < OPEN_TRIES_MAX; tries++) {
      FileVersion version =
          new FileVersion(path, regular(path), changeTime(path), FileChannel.open(path));
      if (version.holdsIt()) {
        return version;
      }
      version.close();
    }
    throw new FileSystemException(path.toString(), null, "it keeps being replaced");
  }

  private static BasicFileAttributes regular(Path path) throws IOException {
    BasicFileAttributes found = Files.readAttributes(path, BasicFileAttributes.class);
    if (!found.isRegularFile()) {
      throw new FileSystemException(path.toString(), null, "not a regular file");
    }
    return found;
  }

  private static Instant changeTime(Path path) throws IOException {
    boolean hasCtime = path.getFileSystem().supportedFileAttributeViews().contains("unix");
    return ((FileTime) Files.getAttribute(path, hasCtime ? "unix:ctime" : "lastModifiedTime"))
        .toInstant();
  }

  /** Returns whether the kernel can open it, as it cannot an entry of a zip file. */
  public static boolean isOnDisk(Path path) {
    return path.getFileSystem().equals(FileSystems.getDefault());
  }

  /**
   * One that is being appended to only grows, and has the same bytes up to its old size. The key
   * alone would not do: after two replacements, the name can have the first one's inode number
   * again.
   */
  private boolean holdsIt() {
    try {
      long size = requireNonNull(held.get()).size();
      BasicFileAttributes now = Files.readAttributes(path, BasicFileAttributes.class);
      return Objects.equals(attributes.fileKey(), now.fileKey())
          && attributes.size() <= size
          && size <= now.size();
    } catch (IOException _) {
      return false;
    }
  }

  /** Returns whether its name still leads to it. Ask after opening it by that name. */
  public boolean isCurrent() {
    try {
      return Objects.equals(
          attributes.fileKey(), Files.readAttributes(path, BasicFileAttributes.class).fileKey());
    } catch (IOException _) {
      return false;
    }
  }

  /** Returns the CRC-32 of its content. It stays held. */
  public long checksum() throws IOException {
    CRC32 sum = new CRC32();
    FileChannel channel = held.get();
    if (channel == null) {
      copyTo(new CheckedOutputStream(OutputStream.nullOutputStream(), sum), 0, attributes.size());
      return sum.getValue();
    }
    ByteBuffer piece = ByteBuffer.allocate((int) Math.min(attributes.size(), 32 * 1024));
    for (long at = 0;
        at < attributes.size() && channel.read(piece.clear(), at) > 0;
        at += piece.limit()) {
      sum.update(piece.flip());
    }
    return sum.getValue();
  }

  /** Copies a range, or less if the file has shrunk. */
  public void copyTo(OutputStream out, long position, long length) throws IOException {
    FileChannel channel = held.getAndSet(null);
    try (InputStream in =
        channel == null ? Files.newInputStream(path) : Channels.newInputStream(channel)) {
      if (channel == null && !isCurrent()) {
        throw new FileSystemException(
            path.toString(), null, "it was replaced after its body was made");
      }
      in.skipNBytes(position);
      copy(in, length, out);
    }
  }

  /** Copies this many bytes, or all that there are. */
  public static void copy(InputStream in, long length, OutputStream out) throws IOException {
    byte[] piece = new byte[(int) Math.min(length, 32 * 1024)];
    for (long left = length; left > 0; ) {
      int count = in.read(piece, 0, (int) Math.min(left, piece.length));
      if (count < 0) {
        return;
      }
      out.write(piece, 0, count);
      left -= count;
    }
  }

  /** Lets go of the open file. It can still be read for as long as it has its name. */
  @Override
  public void close() {
    FileChannel channel = held.getAndSet(null);
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException _) {
      // Nothing was written, so nothing is lost.
    }
  }
}
