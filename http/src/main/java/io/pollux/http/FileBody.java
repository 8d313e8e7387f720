package io.pollux.http;

import static java.util.Objects.checkFromIndexSize;

import io.pollux.http.internal.stream.BodyBuffer;
import io.pollux.http.internal.stream.BodySource;
import io.pollux.http.internal.stream.FileRegion;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** A range of a file, which a connection sends without reading it. */
final class FileBody extends Body {
  private final FileRegion region;

  private FileBody(FileRegion region) {
    this.region = region;
  }

  static FileBody of(Path file, BasicFileAttributes found, long position, long length)
      throws IOException {
    if (!found.isRegularFile()) {
      throw new FileSystemException(file.toString(), null, "not a regular file");
    }
    if (!Files.isReadable(file)) {
      throw new AccessDeniedException(file.toString(), null, "not readable");
    }
    return new FileBody(
        new FileRegion(
            file, found.fileKey(), checkFromIndexSize(position, length, found.size()), length));
  }

  @Override
  public long length() {
    return region.length();
  }

  @Override
  public byte[] bytes() throws IOException {
    return streamed().bytes();
  }

  @Override
  BodySource source() {
    return region;
  }

  @Override
  BodyBuffer open() {
    return streamed().open();
  }

  private Body streamed() {
    return Body.writtenBy(length(), region::copyTo);
  }
}
