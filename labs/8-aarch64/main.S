// What a compiler makes of:
//
//     int add_func(int a, int b) { return a + b; }
//     int main(void) { return add_func(2, 3); }

    .text
    .global main
main:
    stp     x29, x30, [sp, #-16]!
    mov     x29, sp
    mov     w0, #2
    mov     w1, #3
    bl      add_func
    ldp     x29, x30, [sp], #16
    ret

add_func:
    add     w0, w0, w1
    ret
