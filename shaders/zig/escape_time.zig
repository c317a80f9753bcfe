// Shades each point by how soon it leaves the Mandelbrot set's bounding circle.

const gpu = @import("std").gpu;

extern var point: @Vector(2, f32) addrspace(.input);
extern var color: @Vector(4, f32) addrspace(.output);

export fn main() callconv(.spirv_fragment) void {
    gpu.location(&point, 0);
    gpu.location(&color, 0);
    var x: f32 = 0;
    var y: f32 = 0;
    var steps: u32 = 0;
    const shade: f32 = while (steps < 64) : (steps +%= 1) {
        if (x * x + y * y > 4) break @as(f32, @floatFromInt(steps)) / 64;
        const next = x * x - y * y + point[0];
        y = 2 * x * y + point[1];
        x = next;
    } else 0;
    color = .{ shade, shade, shade, 1 };
}
