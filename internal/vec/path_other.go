//go:build !amd64 || purego

package vec

func supported() Path { return Go }
