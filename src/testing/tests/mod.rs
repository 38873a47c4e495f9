mod cases;
mod generator;
mod limits;
mod properties;
