package io.corral.impl.codec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.type.TypeFactory;
import io.corral.Codec;
import io.corral.impl.codec.Codecs.Encoded;
import io.corral.impl.codec.ExactJson.Proof;
import io.corral.impl.codec.JsonOutput.Written;
import io.corral.impl.value.Content;
import io.corral.impl.value.Encoding;
import io.corral.impl.value.Encoding.Kind;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * JSON of one type, under one rule: a value is its fields. Nothing is stored until it has been read
 * back and found equal to the value, field by field.
 *
 * <p>A value's bytes are the JSON that clients expect, with what its getters show. Java reads those
 * same bytes straight into the fields. Where that would not give the value back, the {@link
 * Encoding}'s detail has the rest: an i32, the length of the {@link TypeNotes}; the notes; and if
 * the getters hide or change a field, the fields' own JSON, which Java then reads instead.
 *
 * <p>A user's mapper makes the JSON for clients, and takes the place of getters and setters. The
 * fields are read by Corral's own mappers all the same, since the user's may round or omit.
 *
 * <p>A miss serializes its value once. The codec takes a snapshot of the fields, writes the JSON
 * for clients, reads that back, and compares it with the snapshot. It writes the fields as well if
 * they differ, if the value cannot be copied, if a getter has another type than its field, or if
 * the user gave a mapper.
 */
final class JsonCodec<V> implements Codec<V> {
  private static final ByteBuffer NO_NOTES = ByteBuffer.allocate(0).asReadOnlyBuffer();

  private final JavaType type;
  private final boolean immutable;
  private final boolean onlyPlainRecords;
  private final boolean callsGetters;
  private final ExactJson<V> fields;
  private final ExactJson<V> bare;
  private final ExactJson<V> constructed;
  private final ClientJson<V> accessors;
  private final Templates ofFields;
  private final Templates ofBareFields;

  /** Null with a user's mapper: only the fields' own JSON shows whether that has left one out. */
  private final @Nullable Snapshots snapshots;

  /** Empty unless the user has given a mapper. */
  private final String mapperDigest;

  /** If the model uses no accessors, clients get the JSON of the fields. */
  JsonCodec(Type declared, ClassModel model) {
    this.callsGetters = model.usesAccessors();
    TypeFactory types = Mappers.newTypeFactory();
    this.type = types.constructType(declared);
    TypeSurvey survey = new TypeSurvey(type, types);
    Mappers mappers =
        callsGetters
            ? Mappers.of(type)
            : Mappers.create(model, ValueAnnotations.holdsDecimals(type));
    this.immutable = survey.isImmutable();
    this.onlyPlainRecords = callsGetters && survey.hasOnlyPlainRecords();
    this.fields = new ExactJson<>(mappers.fields(), model, type, onlyPlainRecords);
    this.bare = new ExactJson<>(mappers.bare(), model, type, false);
    this.constructed = new ExactJson<>(mappers.accessors(), model, type, false);
    this.accessors = new AccessorJson<>(mappers, type, fields);
    this.ofFields = new Templates(mappers.fields(), model);
    this.ofBareFields = new Templates(mappers.bare(), model);
    this.snapshots = callsGetters ? new Snapshots(mappers.accessors()) : null;
    this.mapperDigest = "";
  }

  JsonCodec(ObjectMapper original, Type declared) {
    UserMapper user = new UserMapper(original);
    TypeFactory types = Mappers.newTypeFactory();
    this.type = types.constructType(declared);
    this.immutable = new TypeSurvey(type, types).isImmutable();
    this.onlyPlainRecords = false;
    this.callsGetters = true;
    boolean decimals = ValueAnnotations.holdsDecimals(type);
    ObjectMapper byFields =
        Mappers.newFields(user, decimals, new BorrowedTypes(user, /* bare= */ false));
    ObjectMapper byBareFields =
        Mappers.newBare(user, decimals, new BorrowedTypes(user, /* bare= */ true));
    this.fields = new ExactJson<>(byFields, user, type, false);
    this.bare = new ExactJson<>(byBareFields, user, type, false);
    JavaType theirs = user.copy().constructType(declared);
    // It must read past what its own getters have added.
    ObjectMapper lenient =
        MapperCopy.of(user.copy()).disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
    this.constructed = new ExactJson<>(lenient, user, theirs, false);
    this.accessors = new MapperJson<>(user.copy(), theirs, fields);
    this.ofFields = new Templates(byFields, user);
    this.ofBareFields = new Templates(byBareFields, user);
    this.snapshots = null;
    this.mapperDigest = MapperDigest.of(user, theirs);
  }

  /** Throws, naming the place and the way out, if readers would not get the same value. */
  Encoded<V> toContent(V value) {
    try {
      Encoded<V> content =
          onlyPlainRecords ? inOneForm(Kind.FIELDS, value, accessors.write(value)) : null;
      if (content != null) {
        return content;
      }
      V snapshot = snapshots == null || onlyPlainRecords ? null : snapshots.of(value);
      return snapshot != null ? bySnapshot(value, snapshot) : withoutSnapshot(value);
    } catch (StackOverflowError e) {
      throw Refusals.tooDeep(type);
    }
  }

  /** What any value would be stored as. A snapshot only saves work. */
  Encoded<V> withoutSnapshot(V value) {
    return byFirstWayThatHolds(value, () -> callsGetters ? accessors.write(value) : null);
  }

  /** For the values that are read from content of this kind. Null if setters may have run. */
  @Nullable Templates templatesOf(Kind kind) {
    return kind == Kind.FIELDS ? ofFields : kind == Kind.BARE_FIELDS ? ofBareFields : null;
  }

  boolean hasOnlyPlainRecords() {
    return onlyPlainRecords;
  }

  /** Writes a value's fields, if that is how this content was most likely made; or null. */
  @Nullable Function<Object, byte[]> writerOf(Content content) {
    boolean plain = content.encoding().equals(Encoding.of(Kind.FIELDS)) && mapperDigest.isEmpty();
    return plain ? fields.rewriter() : null;
  }

  /**
   * Throws if the content cannot be read as the value that was stored.
   *
   * @param check whether to make sure that the type has neither gained nor lost a field since the
   *     content was written. Once is enough for one content.
   */
  V fromContent(Content content, boolean check) {
    Kind kind = content.encoding().kind();
    byte[] detail = content.encoding().detail();
    byte[] json = kind == Kind.PLAIN ? Charsets.jsonBytes(content) : content.bytes();
    ByteBuffer notes = NO_NOTES;
    if (detail.length > 0) {
      ByteBuffer in = ByteBuffer.wrap(detail);
      notes = in.slice(Integer.BYTES, in.getInt());
      int end = Integer.BYTES + notes.limit();
      json = end == detail.length ? json : Arrays.copyOfRange(detail, end, detail.length);
    }
    try {
      V value = read(kind, json, notes);
      if (check && !isWhole(kind, value, json)) {
        throw new IllegalArgumentException("the JSON has other fields than " + type.toCanonical());
      }
      // The check may have called getters, and one of those may have changed its object.
      return check && !isByFields(kind) ? read(kind, json, notes) : value;
    } catch (IOException e) {
      throw new IllegalArgumentException(Refusals.cause(e), e);
    }
  }

  /** Takes in an origin's or a client's JSON, which may have other names than the type. */
  Content adopt(Content sent) {
    return sent.encoding().kind() == Kind.PLAIN
        ? toContent(fromContent(sent, false)).content()
        : sent;
  }

  /** Bytes alone, as for another codec that wraps this one. They can hold no notes. */
  @Override
  public Buffer encode(V value) {
    Content content = toContent(value).content();
    V copy = fromContent(content, false);
    try {
      return givingBack(copy, content.bytes());
    } catch (IllegalArgumentException gettersMislead) {
      return givingBack(copy, fields.prove(copy).json());
    }
  }

  @Override
  public V decode(Buffer bytes) {
    try {
      byte[] json = bytes.getBytes();
      return onlyPlainRecords ? accessors.read(json) : accessors.readWritten(json);
    } catch (IOException e) {
      throw new IllegalArgumentException(Refusals.cause(e), e);
    }
  }

  @Override
  public String mediaType() {
    return MediaTypes.JSON;
  }

  @Override
  public boolean isShared() {
    return immutable;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof JsonCodec<?> json
        && type.equals(json.type)
        && mapperDigest.equals(json.mapperDigest);
  }

  boolean isOf(Class<?> values) {
    return type.hasRawClass(values) && !type.hasGenericTypes() && !type.isContainerType();
  }

  @Override
  public int hashCode() {
    return type.hashCode();
  }

  String describe() {
    String name = "JSON of " + type.toCanonical();
    return mapperDigest.isEmpty()
        ? name
        : name + " by an ObjectMapper with the settings " + mapperDigest;
  }

  private Buffer givingBack(V value, byte[] json) {
    Buffer bytes = Buffer.buffer(json);
    fields.requireSame(value, decode(bytes));
    return bytes;
  }

  private Encoded<V> bySnapshot(V value, V snapshot) {
    Written shown = accessors.write(value);
    Proof<V> proof = shown == null || shown.guarded() ? null : fields.match(snapshot, shown);
    if (proof != null) {
      return encoded(proof.json(), Kind.FIELDS, proof, new byte[0]);
    }
    // The value has the containers' own classes, so it is the better one unless a getter changed
    // it.
    return byFirstWayThatHolds(Snapshots.isTrueTo(value, snapshot) ? value : snapshot, () -> shown);
  }

  private Encoded<V> byFirstWayThatHolds(V value, Supplier<@Nullable Written> forClients) {
    RuntimeException refusal = null;
    // The fields come first, since a getter may change them.
    for (Kind kind : List.of(Kind.FIELDS, Kind.BARE_FIELDS, Kind.ACCESSORS)) {
      Proof<V> own;
      try {
        own = wayOf(kind).prove(value);
      } catch (RuntimeException e) {
        // The bare way asks the least of a value, so its refusal is the one to the point.
        refusal = kind == Kind.BARE_FIELDS ? e : refusal;
        continue;
      }
      Written shown = forClients.get();
      if (shown == null || Arrays.equals(shown.json(), own.json())) {
        return encoded(own.json(), kind, own, new byte[0]);
      }
      Encoded<V> content = inOneForm(kind, own.copy(), shown);
      return content != null ? content : encoded(shown.json(), kind, own, own.json());
    }
    requireNonNull(refusal);
    throw callsGetters ? refusal : Refusals.withoutAnnotations(refusal);
  }

  /** Null unless the JSON for clients, read in this way, gives back the value. */
  private @Nullable Encoded<V> inOneForm(Kind kind, V value, @Nullable Written shown) {
    if (shown == null) {
      return null;
    }
    try {
      Proof<V> proof = wayOf(kind).prove(value, shown);
      return isWhole(kind, proof.copy(), shown.json())
          ? encoded(shown.json(), kind, proof, new byte[0])
          : null;
    } catch (IOException | RuntimeException differs) {
      return null;
    }
  }

  private ExactJson<V> wayOf(Kind kind) {
    return switch (kind) {
      case BARE_FIELDS -> bare;
      case ACCESSORS -> constructed;
      default -> fields;
    };
  }

  private boolean isWhole(Kind kind, V value, byte[] json) throws IOException {
    return isByFields(kind)
        ? wayOf(kind).isWhole(value, json)
        : accessors.hasSameNames(value, json);
  }

  private Encoded<V> encoded(byte[] shown, Kind kind, Proof<V> proof, byte[] ownJson) {
    // In the other ways, getters may have been called on the copy, and may have changed it.
    return new Encoded<>(
        contentOf(shown, kind, proof.notes(), ownJson), isByFields(kind) ? proof.copy() : null);
  }

  private static Content contentOf(byte[] shown, Kind kind, byte[] notes, byte[] ownJson) {
    if (notes.length == 0 && ownJson.length == 0) {
      return new Content(MediaTypes.JSON, shown, Encoding.of(kind));
    }
    ByteBuffer detail = ByteBuffer.allocate(Integer.BYTES + notes.length + ownJson.length);
    detail.putInt(notes.length).put(notes).put(ownJson);
    return new Content(MediaTypes.JSON, shown, new Encoding(kind, detail.array()));
  }

  private V read(Kind kind, byte[] json, ByteBuffer notes) throws IOException {
    return switch (kind) {
      case FIELDS, BARE_FIELDS, ACCESSORS -> wayOf(kind).read(json, notes);
      case PLAIN -> accessors.read(json);
      case OLD_WRITE -> accessors.readWritten(json);
      case OLD_ENTRY ->
          throw new IllegalArgumentException(
              "an entry of format 1 may have lost part of its value");
    };
  }

  private static boolean isByFields(Kind kind) {
    return kind == Kind.FIELDS || kind == Kind.BARE_FIELDS;
  }
}
