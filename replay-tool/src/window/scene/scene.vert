#version 100
attribute vec3 position;
attribute vec2 texcoord;
attribute vec4 color0;
attribute vec4 normal;
uniform mat4 Model;
uniform mat4 Projection;
varying highp vec3 place;
varying highp vec2 finish;
varying highp vec4 colour;
varying highp vec4 facing;

void main() {
    gl_Position = Projection * Model * vec4(position, 1.0);
    place = position;
    finish = texcoord;
    colour = color0 / 255.0;
    facing = normal;
}
