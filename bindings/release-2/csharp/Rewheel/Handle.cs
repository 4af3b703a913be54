#nullable enable
using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Rewheel
{
    /// <summary>A call that failed, with the library's own message.</summary>
    public sealed class RewheelException : Exception
    {
        public RwStatus Status { get; }

        internal RewheelException(RwStatus status, string message) : base(message) => Status = status;
    }

    /// <summary>Owns native memory until it is disposed. Use each from one thread at a time.</summary>
    public abstract class Handle : IDisposable
    {
        private IntPtr pointer;
        private bool isBusy;
        private int readers;

        private protected Handle(IntPtr pointer) => this.pointer = pointer;

        internal IntPtr Pointer =>
            pointer == IntPtr.Zero ? throw new ObjectDisposedException(GetType().Name)
            : isBusy ? throw new InvalidOperationException("A callback must use its Turn, not what is being stepped.")
            : pointer;

        private IntPtr Unread => readers > 0 ? throw new InvalidOperationException("A callback must not step or dispose the world that it is shown.") : Pointer;

        /// <summary>Keeps a handle from being stepped or disposed while a call that runs callbacks reads it.</summary>
        internal readonly struct Reading : IDisposable
        {
            private readonly Handle? handle;

            internal Reading(Handle? handle)
            {
                this.handle = handle;
                if (handle != null) handle.readers++;
            }

            public void Dispose()
            {
                if (handle != null) handle.readers--;
            }
        }

        private protected abstract void Free(IntPtr pointer);

        /// <summary>Brackets a call that may run the game's callbacks.</summary>
        private protected IntPtr Enter()
        {
            IntPtr entered = Unread;
            isBusy = true;
            return entered;
        }

        private protected void Leave(RwStatus status)
        {
            isBusy = false;
            Call.Check(status);
        }

        public void Dispose()
        {
            if (pointer != IntPtr.Zero) Free(Unread);
            pointer = IntPtr.Zero;
        }
    }

    /// <summary>IL2CPP looks for an attribute of this name on methods that native code calls.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type signature) { }
    }

    internal static unsafe class Call
    {
        /// <summary>An exception must not cross native code, so it waits here until the call returns.</summary>
        [ThreadStatic] internal static Exception? Thrown;

        internal static void Check(RwStatus status)
        {
            Exception? thrown = Thrown;
            Thrown = null;
            if (thrown != null) ExceptionDispatchInfo.Capture(thrown).Throw();
            if (status != RwStatus.Ok) throw new RewheelException(status, Marshal.PtrToStringUTF8((IntPtr)Native.rw_error())!);
        }

        internal static byte[]? Utf8(string? text) =>
            text == null ? null
            : text.IndexOf('\0') >= 0 ? throw new ArgumentException("The text holds a zero.")
            : Encoding.UTF8.GetBytes(text + "\0");

        internal static byte[] Bytes(RwStatus status, RwBuffer** buffer)
        {
            try
            {
                Check(status);
                return new ReadOnlySpan<byte>(Native.rw_buffer_data(*buffer), (int)Native.rw_buffer_length(*buffer)).ToArray();
            }
            finally
            {
                Native.rw_buffer_free(*buffer);
            }
        }

        internal static string Text(RwStatus status, RwBuffer** buffer) => Encoding.UTF8.GetString(Bytes(status, buffer));

        internal static string[] Lines(string text) => text.Split(new[] { '\n' }, StringSplitOptions.RemoveEmptyEntries);

        /// <summary>Whether a kind of at most 31 bytes, with a zero after it, is this name.</summary>
        internal static bool IsNamed(byte* kind, string name)
        {
            for (int at = 0; at < name.Length; at++)
                if (at >= 31 || kind[at] != name[at]) return false;
            return kind[name.Length] == 0;
        }

        internal static void Write<T>(Span<byte> bytes, T value) where T : unmanaged => new ReadOnlySpan<byte>(&value, sizeof(T)).CopyTo(bytes);

        /// <summary>Sets the size with which a struct, or a list's first, begins.</summary>
        internal static T* Sized<T>(T* first) where T : unmanaged
        {
            if (first != null) *(uint*)first = (uint)sizeof(T);
            return first;
        }

        internal static Span<T> Filled<T>(RwStatus status, Span<T> room, nuint* count)
        {
            Check(status);
            return room.Slice(0, (int)*count);
        }
    }
}
