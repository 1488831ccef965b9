package io.corral.impl.value;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link Copy} that a hit never reads: its bytes, its tags and its ETags. It is a
 * superclass because an object of its own would cost each copy more heap.
 */
abstract sealed class EncodedValue permits Copy {
  /** Fewer bytes take little more room than what would stand for them. */
  private static final int WORTH_DROPPING = 64;

  /** The loop writes them, and must not be held up for more than some milliseconds. */
  private static final int QUICK_TO_WRITE = 1 << 20;

  final Traits traits;
  private boolean paysForTraits;
  private @Nullable Function<Object, byte[]> writer;

  /** Null for an absent value, and once the bytes have been dropped. */
  private volatile byte @Nullable [] bytes;

  /** Set before the bytes are dropped, and for good. */
  private volatile @Nullable DroppedBytes dropped;

  final @Nullable String originEtag;
  private volatile @Nullable String etag;

  EncodedValue(CacheKey key, Stored stored, Traits.Pool pool) {
    Traits shared = pool.find(stored);
    Content content = stored.content();
    this.traits = shared != null ? shared : pool.add(key, stored);
    this.bytes = content == null ? null : content.bytes();
    this.originEtag = stored.etag();
  }

  EncodedValue(EncodedValue other, byte @Nullable [] bytes) {
    this.traits = other.traits;
    this.paysForTraits = other.paysForTraits;
    this.bytes = bytes;
    this.originEtag = other.originEtag;
  }

  /** Null when the origin has no such value. */
  public @Nullable Content content() {
    byte[] kept = bytes;
    if (kept != null) {
      return new Content(requireNonNull(traits.mediaType()), kept, traits.encoding());
    }
    DroppedBytes gone = dropped;
    return gone == null
        ? null
        : new Content(requireNonNull(traits.mediaType()), gone, traits.encoding());
  }

  /** Of the encoded value. */
  public int size() {
    byte[] kept = bytes;
    DroppedBytes gone = kept == null ? dropped : null;
    return kept != null ? kept.length : gone == null ? 0 : gone.length();
  }

  /** What it holds of that. */
  int heldBytes() {
    byte[] kept = bytes;
    return kept == null ? 0 : kept.length;
  }

  /** Notes what turns the decoded value into bytes again, if they are worth dropping. */
  void offerWriter(@Nullable Function<Object, byte[]> offered) {
    writer = size() >= WORTH_DROPPING && size() <= QUICK_TO_WRITE ? offered : null;
  }

  boolean hasWriter() {
    return writer != null;
  }

  /** Tries the writer, once. */
  void dropBytesFor(Object value) {
    Function<Object, byte[]> write = requireNonNull(writer);
    writer = null;
    byte[] again = write.apply(value);
    if (Arrays.equals(bytes, again)) {
      dropped = new DroppedBytes(value, write, again);
      bytes = null;
    }
  }

  /** The bytes, written again if need be. */
  byte @Nullable [] allBytes() {
    Content content = content();
    return content == null ? null : content.bytes();
  }

  /** Whether it has dropped its bytes, and someone has needed them since. */
  public boolean missesBytes() {
    DroppedBytes gone = dropped;
    return gone != null && bytes == null && gone.wereNeeded();
  }

  /** Holds them again, for good. On the loop. */
  public void takeBytesBack() {
    bytes = requireNonNull(dropped).get();
  }

  /** Its {@link #size}, with its tags and such. */
  public long fullSize() {
    return (long) size() + traits.size() + sizeOfOriginEtag();
  }

  public Stored.Trust trust() {
    return traits.trust();
  }

  /** The ETag of a value that is not absent, which is worked out once. */
  public String etag(Function<Content, String> of) {
    String known = etag;
    if (known == null) {
      known = of.apply(requireNonNull(content()));
      etag = known;
    }
    return known;
  }

  /**
   * About how much of the heap its tags and such take, unless another copy was charged for them.
   */
  int chargeForTraits() {
    paysForTraits |= traits.takeCharge();
    return (paysForTraits ? traits.size() : 0) + sizeOfOriginEtag();
  }

  public boolean hasOriginEtag(String wanted) {
    return wanted.equals(originEtag);
  }

  private int sizeOfOriginEtag() {
    return originEtag == null ? 0 : 40 + originEtag.length();
  }
}
