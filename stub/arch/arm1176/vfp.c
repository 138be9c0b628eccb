#include "arch/arm1176/vfp.h"

#include "arch/arm1176/cp15.h"

enum {
    VFP_FPSCR,
    VFP_FPEXC,
    VFP_D0,
    VFP_REGISTER_COUNT = VFP_D0 + 16,
};

#define CPACR_VFP (0xFU << 20)

#define VFP(instruction, ...) __asm__ volatile(".fpu vfp\n" instruction __VA_ARGS__)

static void set_cpacr(uint32_t value)
{
    write_cpacr(value);
    isb();
}

bool vfp_access_register(unsigned index, void *destination, const void *source)
{
    uint32_t cpacr = read_cpacr();
    uint32_t controls[2];
    uint64_t doubles[16];

    if (index >= VFP_REGISTER_COUNT)
        return false;
    // The program may have disabled the VFP, or left an exception pending.
    set_cpacr(cpacr | CPACR_VFP);
    VFP("vmrs %0, fpexc", : "=r"(controls[VFP_FPEXC]));
    VFP("vmsr fpexc, %0", : : "r"(FPEXC_ENABLE));
    VFP("vmrs %0, fpscr", : "=r"(controls[VFP_FPSCR]));
    VFP("vstmia %1, {d0-d15}", : "=m"(doubles) : "r"(doubles));

    void *copy = index < VFP_D0 ? (void *)&controls[index] : &doubles[index - VFP_D0];
    memcpy(source ? copy : destination, source ?: copy, index < VFP_D0 ? 4 : 8);

    if (source) {
        VFP("vldmia %1, {d0-d15}", : : "m"(doubles), "r"(doubles));
        VFP("vmsr fpscr, %0", : : "r"(controls[VFP_FPSCR]));
    }
    VFP("vmsr fpexc, %0", : : "r"(controls[VFP_FPEXC]));
    set_cpacr(cpacr);
    return true;
}

void vfp_reset(void)
{
    for (unsigned index = 0; index < VFP_REGISTER_COUNT; index++)
        vfp_access_register(index, NULL, &(uint64_t){0});
}
